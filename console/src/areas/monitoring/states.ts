import { RUN_STATES, type RunState } from "../conversations/words";

export type States = Partial<Record<RunState, number>>;

export interface OfProcedure {
  id: string;
  name: string;
  states: States;
  releases: { id: string; number: number | null; live: boolean; states: States }[];
  steps: { id: string; title: string | null; states: States }[];
}

export interface Outcomes {
  timezone: string;
  states: States;
  over_time: { from: string; states: States }[];
  procedures: OfProcedure[];
}

export const ALL = Object.keys(RUN_STATES) as RunState[];
export const RUNNING: RunState[] = ["open", "waiting"];

/** Each with the states that it counts. */
export const RATES: [string, RunState[]][] = [
  ["Resolved", ["completed", "ended", "switched"]],
  ["Completed", ["completed"]],
  ["Escalated", ["escalated"]],
  ["Errors", ["error"]],
];

export function sum(states: States, counted = ALL): number {
  return counted.reduce((total, state) => total + (states[state] ?? 0), 0);
}

const percent = new Intl.NumberFormat(undefined, { style: "percent", maximumFractionDigits: 1 });

/** Among the runs that are over. One that has gone silent counts as over, or drop-offs would flatter the rates. */
export function rate(states: States, counted: RunState[]): string {
  const over = sum(states) - sum(states, RUNNING);
  return over === 0 ? "–" : percent.format(sum(states, counted) / over);
}

export function inWords(states: States): string {
  const present = ALL.filter((state) => states[state]);
  return present.map((state) => `${RUN_STATES[state][0]} ${states[state]?.toLocaleString()}`).join(", ") || "No runs";
}
