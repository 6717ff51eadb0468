import { useState } from "react";
import { Field } from "../../../ui";
import { asText, isRecord, type Names } from "../api";
import { useNames } from "../editor/draft";
import { RuleBuilder } from "./RuleBuilder";

type Way = { label: string; field: string; names?: keyof Names };

export const WAYS: Record<string, Way> = {
  language: { label: "A sentence that the model judges", field: "Sentence" },
  rule: { label: "A rule", field: "Rule" },
  audience: { label: "The customer is in an audience", field: "Audience", names: "audiences" },
  code: { label: "Python code", field: "Python" },
  completed: { label: "A procedure has completed", field: "Procedure", names: "procedures" },
  tool: { label: "A tool succeeds", field: "Tool", names: "tools" },
  accepted: { label: "A tool accepts the work", field: "Tool", names: "tools" },
  component: { label: "A component is shown", field: "Component", names: "components" },
  event: { label: "An event comes in", field: "Event" },
};
export const PREDICATES = ["language", "rule", "audience", "code"];

/** How a condition is decided, and its words. */
export function wayOf(condition: unknown): [string, string] {
  if (!isRecord(condition)) return [asText(condition).startsWith("<code") ? "code" : "language", asText(condition)];
  const way = Object.keys(condition).find((key) => Object.hasOwn(WAYS, key)) ?? "rule";
  return [way, asText(condition[way])];
}

/** Whatever stood beside the old condition, such as a gate's message, stays. */
export function conditionOf(way: string, words: string, old?: unknown): unknown {
  const beside = isRecord(old) ? Object.entries(old).filter(([key]) => !Object.hasOwn(WAYS, key)) : [];
  const isBare = beside.length === 0 && (way === "language" || words.startsWith("<code"));
  return isBare ? words : { [way]: words, ...Object.fromEntries(beside) };
}

interface Props {
  label: string;
  value: unknown;
  onChange: (value: unknown) => void;
  ways?: string[];
  /** What it is called to have no condition, where that is allowed. */
  none?: string;
}

export function Condition({ label, value, onChange, ways = PREDICATES, none }: Props) {
  const names = useNames();
  const isNone = none && (value === undefined || ["always", "automatic", "everyone"].includes(asText(value)));
  const isAudience = !ways.includes("language") && typeof value === "string";
  const [way, words] = isNone ? ["", ""] : isAudience ? ["audience", value] : wayOf(value);
  const [typed] = useState(() => new Map([[way, words]]));
  const set = (next: string, text: string) => {
    typed.set(next, text);
    onChange(next ? conditionOf(next, text, value) : undefined);
  };
  const chosen = WAYS[way];
  const input = {
    required: true,
    value: words,
    onChange: (event: { target: { value: string } }) => set(way, event.target.value),
  };
  const options = chosen?.names && [...new Set([words, ...names[chosen.names].map(({ name }) => name)])];
  return (
    <div className="stack" role="group" aria-label={`Condition: ${label}`}>
      <Field label={label}>
        <select value={way} onChange={({ target }) => set(target.value, typed.get(target.value) ?? "")}>
          {none && <option value="">{none}</option>}
          {ways.map((it) => (
            <option key={it} value={it}>
              {WAYS[it]?.label}
            </option>
          ))}
        </select>
      </Field>
      {chosen && (
        <div className="stack sources-inset">
          {way === "rule" ? (
            <RuleBuilder
              rule={words}
              onChange={(rule) => set(way, rule)}
              onAudience={(name) => set("audience", name)}
            />
          ) : (
            <Field
              label={chosen.field}
              hint={way === "audience" && "For a new one, build a rule about the customer and save it as an audience."}
            >
              {options ? (
                <select {...input}>
                  {options.map((name) => (
                    <option key={name}>{name}</option>
                  ))}
                </select>
              ) : (
                <textarea
                  {...input}
                  rows={way === "code" ? 5 : 2}
                  className={way === "code" ? "sources-code" : undefined}
                />
              )}
            </Field>
          )}
        </div>
      )}
    </div>
  );
}
