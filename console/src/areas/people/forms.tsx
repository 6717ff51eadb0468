import { useMutation } from "@tanstack/react-query";
import { useId, type ReactNode, type SyntheticEvent } from "react";
import { Button, Dialog, Field, Notice } from "../../ui";

export function fieldsOf(event: SyntheticEvent<HTMLFormElement>): Record<string, string> {
  event.preventDefault();
  return Object.fromEntries([...new FormData(event.currentTarget)].map(([name, value]) => [name, String(value)]));
}

export function PasswordField({ label, name, isNew }: { label: string; name: string; isNew: boolean }) {
  return (
    <Field label={label} hint={isNew && "At least 10 characters."}>
      <input name={name} type="password" required autoComplete={isNew ? "new-password" : "current-password"} />
    </Field>
  );
}

interface FormDialogProps {
  title: string;
  action: string;
  submit: (fields: Record<string, string>) => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

/** Closes when `submit` succeeds, and shows why if it does not. */
export function FormDialog({ title, action, submit, onClose, children }: FormDialogProps) {
  const form = useId();
  const { mutate, error, isPending } = useMutation({
    mutationFn: submit,
    onSuccess: onClose,
    meta: { showsError: true },
  });
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button look="primary" type="submit" form={form} disabled={isPending}>
        {action}
      </Button>
    </>
  );
  return (
    <Dialog title={title} actions={actions} onClose={onClose}>
      <form id={form} className="stack" onSubmit={(event) => mutate(fieldsOf(event))}>
        {children}
        {error && <Notice tone="bad">{error.message}</Notice>}
      </form>
    </Dialog>
  );
}
