import { MessageSquareText, Plus } from "lucide-react";
import { useState } from "react";
import { useMay } from "../../api/session";
import { Badge, Button, Card, Empty, Field } from "../../ui";
import type { Guidance, Readable } from "./api";
import { FormDialog, RowActions, useEdits } from "./forms";

function listOf({ values }: Readable): Guidance[] {
  return [values.guidance ?? []].flat();
}

/** YAML makes a map of a sentence that has a colon in it. */
function wordsOf(item: Guidance = ""): { text: string; audience: string } {
  if (!(item instanceof Object)) return { text: String(item), audience: "" };
  const { text = Object.entries(item).flat().join(": "), audience = "" } = item;
  return {
    text: String(text),
    audience: String(audience instanceof Object ? (audience.audience ?? audience.rule) : audience),
  };
}

export function GuidanceList({ settings }: { settings: Readable }) {
  const mayEdit = useMay("author");
  // The dialog keeps the version that it opened on, so that a change meanwhile is a conflict and shifts no item.
  const [edited, setEdited] = useState<{ index: number; settings: Readable } | null>(null);
  const items = listOf(settings);
  const add = mayEdit && (
    <Button icon={Plus} onClick={() => setEdited({ index: items.length, settings })}>
      Add guidance
    </Button>
  );
  return (
    <Card title="Guidance" hint="Tone and general manners. What must hold belongs in a procedure." actions={add} flush>
      {items.length === 0 && (
        <Empty icon={MessageSquareText} title="No guidance yet">
          Tell the agent how to sound, to everyone or to one audience.
        </Empty>
      )}
      <ul className="settings-rows">
        {items.map(wordsOf).map(({ text, audience }, index) => (
          <li key={index}>
            <p className="grow">
              {text} {audience && <Badge tone="info">{audience}</Badge>}
            </p>
            {mayEdit && (
              <RowActions
                name={`guidance ${index + 1}`}
                settings={settings}
                removal={{ guidance: items.length > 1 ? items.filter((_, at) => at !== index) : null }}
                onEdit={() => setEdited({ index, settings })}
              />
            )}
          </li>
        ))}
      </ul>
      {edited && <GuidanceDialog {...edited} onClose={() => setEdited(null)} />}
    </Card>
  );
}

function GuidanceDialog({ settings, index, onClose }: { settings: Readable; index: number; onClose: () => void }) {
  const guidance = listOf(settings);
  const before = guidance[index];
  const saved = wordsOf(before);
  const edits = useEdits(saved);
  const text = edits.value("text").trim();
  const audience = edits.changes.audience ?? (before instanceof Object ? before.audience : undefined);
  guidance[index] = audience ? { text, audience } : text;
  const choices = new Set([...Object.keys(settings.values.audiences ?? {}), saved.audience].filter(Boolean));
  return (
    <FormDialog title={before ? "Edit guidance" : "Add guidance"} patch={{ guidance }} {...{ settings, onClose }}>
      <Field label="Text">
        <textarea required rows={3} placeholder="Use the customer's first name." {...edits.field("text")} />
      </Field>
      <Field label="For">
        <select {...edits.field("audience")}>
          <option value="">Everyone</option>
          {[...choices].map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </Field>
    </FormDialog>
  );
}
