import { Plus, UsersRound } from "lucide-react";
import { useState } from "react";
import { useMay } from "../../api/session";
import { Button, Card, Empty, Field, Notice } from "../../ui";
import type { Readable } from "./api";
import { FormDialog, RowActions, useEdits } from "./forms";

type Audience = { name: string; rule: string };

export function Audiences({ settings }: { settings: Readable }) {
  const mayEdit = useMay("author");
  const [edited, setEdited] = useState<Audience | null>(null);
  const audiences = Object.entries(settings.values.audiences ?? {}).map(([name, written]) => ({
    name,
    rule: String(written instanceof Object ? written.rule : written),
  }));
  const add = mayEdit && (
    <Button icon={Plus} onClick={() => setEdited({ name: "", rule: "" })}>
      Add an audience
    </Button>
  );
  return (
    <Card title="Audiences" hint="Named rules about the customer. They are decided in code." actions={add} flush>
      {audiences.length === 0 && (
        <Empty icon={UsersRound} title="No audiences yet">
          Name a group of customers once, and use it in conditions, in guidance, and to say who may start a procedure.
        </Empty>
      )}
      <ul className="settings-rows">
        {audiences.map(({ name, rule }) => (
          <li key={name}>
            <div className="grow">
              <strong>{name}</strong>
              <p>
                <code className="muted">{rule}</code>
              </p>
            </div>
            {mayEdit && (
              <RowActions
                name={name}
                settings={settings}
                removal={{ audiences: { [name]: null } }}
                onEdit={() => setEdited({ name, rule })}
              />
            )}
          </li>
        ))}
      </ul>
      {edited && <AudienceDialog settings={settings} audience={edited} onClose={() => setEdited(null)} />}
    </Card>
  );
}

type DialogProps = { settings: Readable; audience: Audience; onClose: () => void };

function AudienceDialog({ settings, audience, onClose }: DialogProps) {
  const edits = useEdits(audience);
  const name = audience.name || edits.value("name").trim();
  const isTaken = !audience.name && Object.hasOwn(settings.values.audiences ?? {}, name);
  const patch = { audiences: { [name]: edits.value("rule").trim() } };
  return (
    <FormDialog title={audience.name ? `Edit ${name}` : "Add an audience"} {...{ settings, patch, onClose }}>
      {!audience.name && (
        <Field label="Name">
          <input required pattern=".*\S.*" placeholder="members" {...edits.field("name")} />
        </Field>
      )}
      {isTaken && <Notice tone="warn">There is an audience of this name. Saving replaces its rule.</Notice>}
      <Field label="Rule" hint="It is false for a customer who lacks the field.">
        <textarea required className="settings-code" placeholder={'customer.plan == "plus"'} {...edits.field("rule")} />
      </Field>
    </FormDialog>
  );
}
