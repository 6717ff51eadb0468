import { X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useGet } from "../../api/client";
import { Button } from "../../ui";
import { useKeys } from "../inbox/keys";
import { RUN_STATES, STATUSES } from "./words";

const TYPING_PAUSE_MS = 200;

type Props = { params: URLSearchParams; change: (changes: Record<string, string>) => void };

export function Filters({ params, change }: Props) {
  const known = useGet<{ procedures: { id: string; name: string }[] }>("/v1/statistics/runs?days=30", {
    staleTime: 60_000,
  });
  const procedures = new Map(known.data?.procedures.map(({ id, name }) => [id, name]));
  const chosen = params.get("procedure");
  if (chosen && !procedures.has(chosen)) procedures.set(chosen, chosen);
  const names = (table: Record<string, string[]>) => Object.entries(table).map(([id, [name]]) => [id, name]);
  const select = (name: string, label: string, options: (string | undefined)[][]) => (
    <select aria-label={label} value={params.get(name) ?? ""} onChange={(e) => change({ [name]: e.target.value })}>
      <option value="">{label}: any</option>
      {options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
  const day = (name: string, label: string) => (
    <label className="row muted small">
      {label}
      <input
        type="date"
        max="9998-12-31"
        value={params.get(name) ?? ""}
        onChange={(e) => change({ [name]: e.target.value })}
      />
    </label>
  );
  return (
    <div className="talk-filters" role="search">
      <Words name="text" label="Search" shortcut="/" params={params} change={change} />
      <Words name="customer" label="Customer" params={params} change={change} />
      {select("status", "Status", names(STATUSES))}
      {select("procedure", "Procedure", [...procedures])}
      {select("outcome", "Outcome", names(RUN_STATES))}
      {day("from", "From")}
      {day("to", "To")}
      {params.has("step") && (
        <Button icon={X} onClick={() => change({ step: "" })}>
          At step {params.get("step")}
        </Button>
      )}
    </div>
  );
}

function Words({ name, label, shortcut, params, change }: Props & { name: string; label: string; shortcut?: string }) {
  const input = useRef<HTMLInputElement>(null);
  /** What is being typed, until it is in the address. */
  const [typed, setTyped] = useState<string>();
  useKeys(shortcut ? { [shortcut]: () => input.current?.focus() } : {});
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => {
      change({ [name]: typed });
      setTyped(undefined);
    }, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed, name, change]);
  return (
    <input
      ref={input}
      type="search"
      className={`talk-filter-${name}`}
      aria-label={label}
      placeholder={shortcut ? `${label} (press ${shortcut})` : label}
      maxLength={256}
      value={typed ?? params.get(name) ?? ""}
      onChange={(event) => setTyped(event.target.value)}
    />
  );
}
