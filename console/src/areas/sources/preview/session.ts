import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { queries, send, url } from "../../../api/client";
import type { Fields } from "../api";
import { unsaved } from "../editor/draft";

export interface Setup {
  customer: Fields;
  channel: string;
  results: Fields;
  real_writes: boolean;
}

export type StepState = "ahead" | "open" | "locked" | "done" | "skipped" | "failed";

export interface View {
  id: string;
  status: string;
  story: { seq: number; kind: string; text: string; choices: string[] }[];
  progress: { name: string; steps: { id: string; title: string; state: StepState }[] }[];
  corrections: string[];
  variables: Fields;
  approvals: { id: string; tool: string; args: Fields }[];
}

export type Input =
  { message: string } | { approve: string } | { reject: string } | { event: { name: string; data: Fields } };

/** The checker and the timers work between turns. */
const POLL_MS = 1000;

/** A preview begins with its first input, from the drafts as they are then. */
export function usePreview(setup: Setup) {
  const [id, setId] = useState<string>();
  const path = url`/v1/previews/${id ?? ""}`;
  const view = useQuery({
    queryKey: [path],
    queryFn: ({ signal }) => send<View>("GET", path, undefined, signal),
    enabled: id !== undefined,
    refetchInterval: ({ state }) => (state.error ? false : POLL_MS),
  });
  const start = async () => {
    const texts = await Promise.all([...unsaved].map(async ([file, draft]) => [file, await draft.text()]));
    const started = await send<View>("POST", "/v1/previews", { ...setup, texts: Object.fromEntries(texts) });
    setId(started.id);
    return started.id;
  };
  const give = useMutation({
    mutationFn: async (input: Input) => {
      const own = url`/v1/previews/${id ?? (await start())}`;
      const after = await send<View>("POST", `${own}/inputs`, input);
      await queries.cancelQueries({ queryKey: [own] });
      queries.setQueryData([own], after);
    },
    meta: { showsError: true },
  });
  return { view: view.data, error: give.error ?? view.error, give };
}
