import { url } from "../../api/client";
import type { ReleaseChange } from "../../api/sources";

export function describeChange({ from, to }: ReleaseChange): string {
  if (to === null) return "removed";
  return from === null ? "new" : `v${from} → v${to}`;
}

export const historyOf = (path: string) => url`/releases/history/${path}`;
