import { useEffect } from "react";
import { refresh, useGet } from "../../api/client";
import type { Task } from "../conversations/api";

const RECONNECT_MS = 5_000;

export const refreshInbox = () => refresh("/v1/inbox", "/v1/conversations/");

/** Loads the inbox and the open conversation again whenever the server says that something has changed. */
export function useLive() {
  useEffect(() => {
    let source: EventSource | undefined;
    let loading = false;
    let stale = false;
    // One load at a time, or a slow one would be cut short by the next for ever.
    const load = async () => {
      stale = true;
      if (loading) return;
      for (loading = true; stale;) {
        stale = false;
        await refreshInbox();
      }
      loading = false;
    };
    // A browser has few connections to one server, so a hidden tab gives its own up.
    const connect = () => {
      source?.close();
      source = document.hidden ? undefined : new EventSource("/v1/changes");
      source?.addEventListener("message", () => void load());
    };
    // After an error status, as from a proxy during a restart, the browser does not try again by itself.
    const timer = setInterval(() => source?.readyState === EventSource.CLOSED && connect(), RECONNECT_MS);
    connect();
    document.addEventListener("visibilitychange", connect);
    return () => {
      clearInterval(timer);
      document.removeEventListener("visibilitychange", connect);
      source?.close();
    };
  }, []);
}

export const VIEWS = {
  waiting: ["Waiting", ["approval", "unknown", "handoff", "unanswered"]],
  approvals: ["Approvals", ["approval"]],
  handoffs: ["Handoffs", ["handoff"]],
  unknown: ["Unknown outcomes", ["unknown"]],
  with_staff: ["With staff", ["unanswered", "with_staff"]],
} satisfies Record<string, [string, Task["kind"][]]>;

export type View = keyof typeof VIEWS;

export function useCounts() {
  type Counts = { items: { kind: Task["kind"]; team: string | null; count: number }[] };
  const items = useGet<Counts>("/v1/inbox/counts").data?.items ?? [];
  const inView = (view: View, team?: string) =>
    items
      .filter((item) => VIEWS[view][1].some((kind) => kind === item.kind) && (!team || item.team === team))
      .reduce((sum, item) => sum + item.count, 0);
  return { inView, teams: [...new Set(items.flatMap(({ team }) => team ?? []))].sort() };
}
