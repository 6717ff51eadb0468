import { useMutation } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { useId, useState } from "react";
import { send } from "../../../api/client";
import { refreshSources } from "../../../api/sources";
import { Button, Field, IconButton, Notice } from "../../../ui";
import { useDraft, useNames } from "../editor/draft";
import { OPERATORS, ruleFields, ruleOf, type Clause } from "./rule";

const BLANK: Clause = { field: "", operator: "is", value: "" };

type Props = { rule: string; onChange: (rule: string) => void; onAudience: (name: string) => void };

export function RuleBuilder({ rule, onChange, onAudience }: Props) {
  const fields = useId();
  const [parts, setParts] = useState({ typed: rule, clauses: rule ? [] : [BLANK], joiner: "&&" as "&&" | "||" });
  const { clauses, joiner } = parts;
  const change = (part: Partial<typeof parts>) => {
    const next = { ...parts, ...part };
    setParts(next);
    onChange(ruleOf(next.typed, next.clauses, next.joiner));
  };
  return (
    <>
      {clauses.map((clause, index) => {
        const set = (key: keyof Clause) => (event: { target: { value: string } }) =>
          change({ clauses: clauses.with(index, { ...clause, [key]: event.target.value }) });
        return (
          <div key={index} className="row wrap sources-clause sources-test">
            <input
              aria-label="Field"
              placeholder="customer.tier"
              list={fields}
              value={clause.field}
              onChange={set("field")}
            />
            <select aria-label="Operator" value={clause.operator} onChange={set("operator")}>
              {Object.keys(OPERATORS).map((operator) => (
                <option key={operator}>{operator}</option>
              ))}
            </select>
            {OPERATORS[clause.operator]?.length === 2 && (
              <input aria-label="Value" placeholder="Value" value={clause.value} onChange={set("value")} />
            )}
            <IconButton
              label="Remove this test"
              icon={X}
              onClick={() => change({ clauses: clauses.toSpliced(index, 1) })}
            />
          </div>
        );
      })}
      <datalist id={fields}>
        {ruleFields(useNames()).map((field) => (
          <option key={field} value={field} />
        ))}
      </datalist>
      <div className="row">
        <Button look="quiet" icon={Plus} onClick={() => change({ clauses: [...clauses, BLANK] })}>
          Add a test
        </Button>
        {clauses.length + (parts.typed ? 1 : 0) > 1 && (
          <select
            aria-label="How the tests combine"
            value={joiner}
            onChange={(event) => change({ joiner: event.target.value === "||" ? "||" : "&&" })}
          >
            <option value="&&">All must hold</option>
            <option value="||">Any may hold</option>
          </select>
        )}
      </div>
      <Field
        label="The rule"
        hint="The engine decides it, never the model. Put a number in quotes to compare it as text."
      >
        <textarea
          required
          rows={2}
          className="sources-code"
          value={rule}
          onChange={(event) => change({ typed: event.target.value, clauses: [] })}
        />
      </Field>
      {/\b(?:customer|channel)\b/.test(rule) && <SaveAudience rule={rule} onSaved={onAudience} />}
    </>
  );
}

function SaveAudience({ rule, onSaved }: { rule: string; onSaved: (name: string) => void }) {
  const draft = useDraft();
  const [name, setName] = useState("");
  const save = useMutation({
    mutationFn: () =>
      send("POST", "/v1/audiences", { name, rule }).then(() => Promise.all([draft.check(), refreshSources()])),
    onSuccess: () => onSaved(name.trim()),
    meta: { showsError: true },
  });
  return (
    <>
      <div className="row">
        <input
          aria-label="Audience name"
          placeholder="Name it, to use it elsewhere"
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
        <Button disabled={!name.trim() || save.isPending} onClick={() => save.mutate()}>
          Save as an audience
        </Button>
      </div>
      {save.error && <Notice tone="bad">{save.error.message}</Notice>}
    </>
  );
}
