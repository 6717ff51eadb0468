import { useQuery } from "@tanstack/react-query";
import { send } from "../../api/client";
import type { Choice, ReleaseChange } from "../../api/sources";

export interface Problem {
  severity: "error" | "warning";
  file: string;
  line: number;
  message: string;
  fix: string | null;
}

export interface Place {
  procedure: string;
  step: string | null;
  file: string;
  line: number;
  summary: string;
}

export interface Path {
  start: string;
  steps: Place[];
  left_out: number;
}

export interface Loss {
  message: string;
  path: Path | null;
}

type Edit = "added" | "removed" | "changed";

export interface Reached {
  subject: string;
  id: string;
  edit: Edit;
  what: string[];
  steps: (Place & { edit: Edit })[];
  reaches: { procedures: string[]; writes: string[] };
}

export interface Proof {
  tool: string;
  sentence: string;
  gaps: { guard: { text: string }; path: Path }[];
}

export interface Tests {
  passed: number;
  failed: { name: string; file: string; failures: { turn: number; line: number; message: string }[] }[];
  not_run: number;
}

export interface Replay {
  conversations: number;
  differ: number;
  approximate: number;
  differing: {
    id: string;
    parting: { procedure?: string; step?: string; recorded: string; draft: string } | null;
    ended: string | null;
    would_end: string | null;
  }[];
}

export interface Findings {
  proofs: Proof[];
  blast_radius: { changes: Reached[]; protections_lost: Loss[] };
  tests: Tests;
  replay: Replay | null;
}

export interface Review {
  base: number;
  changes: ReleaseChange[];
  diagnostics: Problem[];
  connections: string[];
  findings: Findings | null;
}

/** It is asked for once and never refreshed unseen, so that what is published is what was read. */
export function useReview(choice: Choice) {
  return useQuery({
    queryKey: ["review", choice],
    queryFn: ({ signal }) => send<Review>("POST", "/v1/releases/review", choice, signal),
    gcTime: 0,
    staleTime: Infinity,
  });
}
