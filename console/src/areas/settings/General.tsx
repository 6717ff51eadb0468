import { useMay } from "../../api/session";
import { Card, Field } from "../../ui";
import { asPatch, type Readable } from "./api";
import { Form, useEdits } from "./forms";

export function General({ settings }: { settings: Readable }) {
  const { name, currency, timezone, routing } = settings.values;
  const edits = useEdits({ name, currency, timezone, clarify_below: routing?.clarify_below });
  const { clarify_below: threshold, ...patch } = asPatch(edits.changes);
  const routed = threshold === undefined ? {} : { routing: { clarify_below: threshold && Number(threshold) } };
  return (
    <Card title="General">
      <Form settings={settings} mayEdit={useMay("author")} edits={edits} patch={{ ...patch, ...routed }}>
        <Field label="Name" hint="What the agent and this console go by.">
          <input {...edits.field("name")} />
        </Field>
        <Field label="Currency" hint="Three letters. Amounts are shown in it.">
          <input placeholder="USD" {...edits.field("currency")} />
        </Field>
        <Field label="Time zone" hint="For times that name no zone of their own.">
          <input placeholder="UTC" list="settings-zones" {...edits.field("timezone")} />
        </Field>
        <Field label="Ask when less sure than" hint="From 0 to 1. Below it, the agent asks which procedure is meant.">
          <input type="number" min={0} max={1} step="any" placeholder="0.6" {...edits.field("clarify_below")} />
        </Field>
        <datalist id="settings-zones">
          {Intl.supportedValuesOf("timeZone").map((zone) => (
            <option key={zone} value={zone} />
          ))}
        </datalist>
      </Form>
    </Card>
  );
}
