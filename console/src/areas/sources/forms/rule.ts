import type { Names } from "../api";

export interface Clause {
  field: string;
  operator: string;
  value: string;
}

/** A number, true or false stands for itself. Anything else is text, and so is whatever is typed in quotes. */
export function literal(typed: string): unknown {
  if (/^(?:true|false|-?(?:0|[1-9]\d{0,14})(?:\.\d+)?)$/.test(typed)) return JSON.parse(typed);
  return /^["“](.*)["”]$/.exec(typed)?.[1] ?? typed;
}

const compare = (sign: string) => (field: string, value: string) =>
  `${field} ${sign} ${JSON.stringify(literal(value))}`;

/** Those that take one argument need no value. */
export const OPERATORS: Record<string, (field: string, value: string) => string> = {
  is: compare("=="),
  "is not": compare("!="),
  "is more than": compare(">"),
  "is at least": compare(">="),
  "is less than": compare("<"),
  "is at most": compare("<="),
  "is one of": (field, value) => `${field} in ${JSON.stringify(value.split(",").map((it) => literal(it.trim())))}`,
  contains: (field, value) => `${field}.contains(${JSON.stringify(value)})`,
  "was more days ago than": (field, value) => compare(">")(`days_since(${field})`, value),
  "is set": (field) => `has(${field})`,
  "is not set": (field) => `!has(${field})`,
};

/** What was typed by hand, with the clauses after it. */
export function ruleOf(typed: string, clauses: Clause[], joiner: "&&" | "||"): string {
  const filled = clauses.filter(({ field }) => field.trim());
  const parts = filled.map(({ field, operator, value }) => OPERATORS[operator]?.(field.trim(), value.trim()));
  const first = parts.length > 0 && /\|\||\?/.test(typed) ? `(${typed})` : typed;
  return [first, ...parts].filter(Boolean).join(` ${joiner} `);
}

export function ruleFields({ variables, tools }: Names): string[] {
  return [...variables.map(({ name }) => name), "customer.", "channel", ...tools.map(({ name }) => `results.${name}.`)];
}
