import { Plus, X } from "lucide-react";
import { useId, useState, type ReactNode } from "react";
import { Button, IconButton } from "../../../ui";
import { asText, isRecord, withField, type Fields } from "../api";
import { literal } from "./rule";

type Cell = { value: unknown; onChange: (value: unknown) => void };

interface Props {
  label: string;
  value: unknown;
  onChange: (value: Fields | undefined) => void;
  /** Names to suggest. */
  names?: string[];
  blank: unknown;
  Value: (cell: Cell) => ReactNode;
}

/** A map, with a row for each name. */
export function Rows({ label, value, onChange, names, blank, Value }: Props) {
  const suggestions = useId();
  const [rows, setRows] = useState(() => Object.entries(isRecord(value) ? value : {}));
  const change = (next: typeof rows) => {
    const named = next.filter(([name]) => name.trim()).map(([name, it]) => [name.trim(), it]);
    setRows(next);
    onChange(named.length > 0 ? Object.fromEntries(named) : undefined);
  };
  return (
    <div className="field" role="group" aria-label={label}>
      <div className="row">
        <span className="grow sources-label">{label}</span>
        <Button look="quiet" icon={Plus} onClick={() => change([...rows, ["", blank]])}>
          Add
        </Button>
      </div>
      {rows.map(([name, it], index) => (
        <div key={`${index} of ${rows.length}`} className="row sources-clause">
          <input
            aria-label="Name"
            placeholder="Name"
            list={suggestions}
            value={name}
            onChange={(event) => change(rows.with(index, [event.target.value, it]))}
          />
          <Value value={it} onChange={(next) => change(rows.with(index, [name, next]))} />
          <IconButton label={`Remove ${name}`} icon={X} onClick={() => change(rows.toSpliced(index, 1))} />
        </div>
      ))}
      <datalist id={suggestions}>
        {names?.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </div>
  );
}

export function Literal({ value, onChange }: Cell) {
  const isNested = typeof value === "object" && value !== null;
  return (
    <input
      aria-label="Value"
      placeholder="A value, or {{ a rule }}"
      readOnly={isNested}
      title={isNested ? "Change this one in the text editor." : undefined}
      defaultValue={asText(value)}
      onChange={(event) => onChange(literal(event.target.value))}
    />
  );
}

const TYPES = {
  string: "Text",
  number: "Number",
  integer: "Whole number",
  boolean: "Yes or no",
  array: "List",
  object: "Record",
};

export function Parameter({ value, onChange }: Cell) {
  const schema = isRecord(value) ? value : { type: value };
  const set = (key: string, next: unknown) => onChange(withField(schema, key, next));
  const setOptions = (typed: string) => {
    const options = typed
      .split(",")
      .map((it) => it.trim())
      .filter(Boolean);
    set("enum", options.length > 0 ? options.map((it) => (schema.type === "string" ? it : literal(it))) : undefined);
  };
  return (
    <>
      <select aria-label="Type" value={asText(schema.type)} onChange={(event) => set("type", event.target.value)}>
        {Object.entries(TYPES).map(([type, name]) => (
          <option key={type} value={type}>
            {name}
          </option>
        ))}
      </select>
      <input
        aria-label="One of"
        placeholder="One of: a, b"
        defaultValue={[schema.enum ?? []].flat().join(", ")}
        onChange={(event) => setOptions(event.target.value)}
      />
    </>
  );
}

export function Limit({ value, onChange }: Cell) {
  const limit = isRecord(value) ? value : { max: value };
  return (
    <>
      <input
        required
        type="number"
        min={0}
        step="any"
        aria-label="At most"
        placeholder="At most"
        defaultValue={asText(limit.max)}
        onChange={(event) => onChange({ ...limit, max: Number(event.target.value) })}
      />
      <select
        aria-label="Above that"
        value={asText(limit.above ?? "refuse")}
        onChange={(event) => onChange({ ...limit, above: event.target.value })}
      >
        <option value="refuse">Else refuse</option>
        <option value="approval">Else ask staff</option>
      </select>
    </>
  );
}
