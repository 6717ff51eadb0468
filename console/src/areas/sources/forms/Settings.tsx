import { Field, Switch } from "../../../ui";
import { asText, isRecord, withField, type Fields, type Names } from "../api";
import { useNames } from "../editor/draft";
import { Condition } from "./Condition";
import { Limit, Literal, Parameter, Rows } from "./Rows";

export interface Setting {
  key: string;
  label: string;
  hint?: string;
  /** A line of text, by default. */
  type?: "count" | "flag" | "lines" | "condition" | "values" | "parameters" | "limits" | "starts";
  /** What holds without the key. For a condition, what that is called. */
  usual?: string | boolean;
  choices?: Record<string, string> | keyof Names;
  ways?: string[];
}

const ROWS = {
  values: { Value: Literal, blank: "" },
  parameters: { Value: Parameter, blank: { type: "string" } },
  limits: { Value: Limit, blank: { max: 0 } },
};

interface Props {
  settings: Setting[];
  values: Fields;
  onChange: (values: Fields) => void;
  /** Those of the step's tools, to suggest. */
  parameters?: string[];
}

/** Keys that have no setting here are left as they are. */
export function Settings({ settings, values, onChange, parameters }: Props) {
  return settings.map((setting) => {
    const { key, label, type } = setting;
    const cell = { value: values[key], onChange: (value: unknown) => onChange(withField(values, key, value)) };
    if (type === "condition")
      return (
        <Condition key={key} label={label} ways={setting.ways} none={setting.usual as string | undefined} {...cell} />
      );
    if (type === "starts") return <Starts key={key} {...cell} />;
    if (type === "values" || type === "parameters" || type === "limits") {
      return <Rows key={key} label={label} names={type === "parameters" ? [] : parameters} {...ROWS[type]} {...cell} />;
    }
    return <Simple key={key} setting={setting} {...cell} />;
  });
}

type Cell = { value: unknown; onChange: (value: unknown) => void };

function Simple({ setting: { label, hint, type, usual, choices }, value, onChange }: Cell & { setting: Setting }) {
  const names = useNames();
  if (type === "flag") {
    const isOn = value === undefined ? usual === true : /^(?:true|yes|on)$/i.test(asText(value));
    return (
      <div className="sources-flag">
        <Switch label={label} checked={isOn} onChange={(on) => onChange(on === usual ? undefined : on)} />
        {hint && <span className="muted small">{hint}</span>}
      </div>
    );
  }
  const typed = ({ target: { value: text } }: { target: { value: string } }) => {
    if (!text.trim() || text === usual) return onChange(undefined);
    onChange(
      type === "count" ? Number(text) : type === "lines" ? text.split("\n").filter((line) => line.trim()) : text,
    );
  };
  const options =
    typeof choices === "string"
      ? [["", "None"], ...names[choices].map(({ name }) => [name, name])]
      : choices && Object.entries(choices);
  return (
    <Field label={label} hint={hint}>
      {options ? (
        <select value={asText(value ?? usual)} onChange={typed}>
          {options.map(([option, name]) => (
            <option key={option} value={option}>
              {name}
            </option>
          ))}
        </select>
      ) : type === "lines" ? (
        <textarea rows={3} defaultValue={[value ?? []].flat().map(asText).join("\n")} onChange={typed} />
      ) : (
        <input
          type={type === "count" ? "number" : "text"}
          min={1}
          placeholder={asText(usual)}
          defaultValue={asText(value)}
          onChange={typed}
        />
      )}
    </Field>
  );
}

const STARTS = {
  intent: "When the customer asks for it",
  first_message: "On the first message",
  never: "Only from another procedure",
  idle: "When the customer has been silent",
  event: "On an outside event",
};

function Starts({ value, onChange }: Cell) {
  const [how = "intent", detail] = isRecord(value) ? (Object.entries(value)[0] ?? []) : [asText(value ?? "intent")];
  const choose = (next = "intent") =>
    onChange(next === "idle" ? { idle: "10m" } : next === "event" ? { event: "" } : next);
  return (
    <>
      <Simple
        setting={{ key: "starts", label: "Starts", choices: STARTS }}
        value={how}
        onChange={(next) => choose(asText(next))}
      />
      {detail !== undefined && (
        <Field label={how === "idle" ? "For how long" : "Event"}>
          <input required value={asText(detail)} onChange={(event) => onChange({ [how]: event.target.value })} />
        </Field>
      )}
    </>
  );
}
