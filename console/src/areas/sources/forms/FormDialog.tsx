import { useId, type ReactNode } from "react";
import { useMay } from "../../../api/session";
import { Button, Dialog, Notice } from "../../../ui";

interface Props {
  title: string;
  action?: string;
  /** A mutation, or anything like one. */
  submit: { mutate: () => void; isPending?: boolean; error?: Error | null };
  onClose: () => void;
  children: ReactNode;
}

/** Those who may not edit can read it. */
export function FormDialog({ title, action = "Apply", submit, onClose, children }: Props) {
  const form = useId();
  const mayEdit = useMay("author");
  const actions = mayEdit && (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button look="primary" type="submit" form={form} disabled={submit.isPending}>
        {action}
      </Button>
    </>
  );
  return (
    <Dialog title={title} actions={actions} onClose={onClose}>
      <form
        id={form}
        onSubmit={(event) => {
          event.preventDefault();
          submit.mutate();
        }}
      >
        <fieldset className="stack sources-fields" disabled={!mayEdit}>
          {children}
          {submit.error && <Notice tone="bad">{submit.error.message}</Notice>}
        </fieldset>
      </form>
    </Dialog>
  );
}
