import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { send, url, useGet } from "../../api/client";
import type { Entry } from "./Story";
import type { RunState, Status } from "./words";

export type Values = Record<string, unknown>;

export interface Message {
  seq: number;
  at: string;
  from: "customer" | "agent" | "staff";
  text: string;
  choices?: string[];
  component?: { name: string; args: Values };
  attachments?: unknown[];
}

export interface Conversation {
  id: string;
  status: Status;
  customer: Values;
  channel: string;
  variables: Values;
  messages: Message[];
}

export interface Task {
  kind: "approval" | "unknown" | "handoff" | "unanswered" | "with_staff";
  since: string;
  reason: string;
  team: string | null;
  summary: string | null;
  call: number | null;
  tool: string | null;
  args: Values | null;
  until: string | null;
}

export type Mark = "open" | "locked" | "accepted" | "done" | "skipped";

export interface Run {
  procedure: string;
  name: string;
  file: string | null;
  release: number | null;
  state: RunState;
  step: string;
  steps: { id: string; title: string; seq: number | null; mark: Mark | null }[];
  not_taken: string[];
}

export interface Told {
  entries: Entry[];
  runs: Run[];
  tasks: Task[];
  cost: string;
}

export const conversationPath = (id: string) => url`/v1/conversations/${id}`;
export const useConversation = (id: string) => useGet<Conversation>(conversationPath(id));
export const useStory = (id: string) => useGet<Told>(`${conversationPath(id)}/story`);

/** A list whose `path` has a query. The one before stays on the screen while it loads. */
export function useList<T>(path: string, refetchInterval?: number) {
  return useInfiniteQuery({
    queryKey: [path],
    initialPageParam: "",
    queryFn: ({ pageParam, signal }) =>
      send<{ items: T[]; next: string | null }>("GET", path + url`&cursor=${pageParam}`, undefined, signal),
    getNextPageParam: (page) => page.next,
    select: ({ pages }) => pages.flatMap((page) => page.items),
    placeholderData: keepPreviousData,
    refetchInterval,
  });
}

/** The router leaves `%40`, `%3A` and their like as they are. No id holds a `%` of its own. */
export function idIn(segment: string): string {
  return segment.replace(/%[0-7][0-9a-f]/gi, decodeURIComponent);
}
