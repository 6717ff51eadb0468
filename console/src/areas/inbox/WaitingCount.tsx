import { Badge } from "../../ui";
import { useCounts, useLive } from "./live";

/** It is on every screen, so it also holds the console's one stream of changes. */
export function WaitingCount() {
  useLive();
  const waiting = useCounts().inView("waiting");
  if (waiting === 0) return null;
  return (
    <Badge tone="accent">
      {waiting > 999 ? "999+" : waiting} <span className="unseen">waiting</span>
    </Badge>
  );
}
