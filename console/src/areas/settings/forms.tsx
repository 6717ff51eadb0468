import { Pencil, Trash2 } from "lucide-react";
import { useId, useState, type ReactNode } from "react";
import { Button, Dialog, IconButton, Notice, toast } from "../../ui";
import { Sentence } from "../releases/Sentence";
import { useChange, type Settings } from "./api";

/** Fields over saved values. Only those that were typed in are held, so the others follow the server. */
export function useEdits<Key extends string>(saved: Record<Key, string | number | undefined>) {
  const [typed, setTyped] = useState<Partial<Record<Key, string>>>({});
  const set = (key: Key, value: string) => setTyped((before) => ({ ...before, [key]: value }));
  const value = (key: Key) => typed[key] ?? String(saved[key] ?? "");
  const changed = (Object.keys(typed) as Key[]).filter((key) => value(key) !== String(saved[key] ?? ""));
  return {
    changes: Object.fromEntries(changed.map((key) => [key, value(key)])) as Partial<Record<Key, string>>,
    isChanged: changed.length > 0,
    value,
    set,
    reset: () => setTyped({}),
    field: (key: Key) => ({
      value: value(key),
      onChange: (event: { target: { value: string } }) => set(key, event.target.value),
    }),
  };
}

interface FormProps {
  settings: Settings;
  mayEdit: boolean;
  edits: { isChanged: boolean; reset: () => void };
  patch: object;
  children: ReactNode;
}

export function Form({ settings, mayEdit, edits, patch, children }: FormProps) {
  const change = useChange(settings, () => {
    edits.reset();
    toast("Saved as a draft.");
  });
  const submit = (event: { preventDefault: () => void }) => {
    event.preventDefault();
    change.mutate(patch);
  };
  return (
    <form className="stack" onSubmit={submit}>
      <fieldset className="settings-fields" disabled={!mayEdit}>
        {children}
      </fieldset>
      {change.error && (
        <Notice tone="bad">
          <Sentence>{change.error.message}</Sentence>
        </Notice>
      )}
      {mayEdit && (
        <div className="row">
          <Button
            type="submit"
            look={edits.isChanged ? "primary" : undefined}
            disabled={!edits.isChanged || change.isPending}
          >
            Save
          </Button>
        </div>
      )}
    </form>
  );
}

type DialogProps = { title: string; settings: Settings; patch: object; onClose: () => void; children: ReactNode };

export function FormDialog({ title, settings, patch, onClose, children }: DialogProps) {
  const id = useId();
  const change = useChange(settings, onClose);
  const submit = (event: { preventDefault: () => void }) => {
    event.preventDefault();
    change.mutate(patch);
  };
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" form={id} look="primary" disabled={change.isPending}>
        Save
      </Button>
    </>
  );
  return (
    <Dialog title={title} actions={actions} onClose={onClose}>
      <form id={id} className="stack" onSubmit={submit}>
        {children}
        {change.error && (
          <Notice tone="bad">
            <Sentence>{change.error.message}</Sentence>
          </Notice>
        )}
      </form>
    </Dialog>
  );
}

type RowProps = { name: string; settings: Settings; removal: object; onEdit: () => void };

export function RowActions({ name, settings, removal, onEdit }: RowProps) {
  const change = useChange(settings, () => toast("Removed from the draft."));
  const remove = () => change.mutate(removal, { onError: (error) => toast(error.message, "bad") });
  return (
    <div className="row">
      <IconButton label={`Edit ${name}`} icon={Pencil} onClick={onEdit} />
      <IconButton label={`Remove ${name}`} icon={Trash2} disabled={change.isPending} onClick={remove} />
    </div>
  );
}
