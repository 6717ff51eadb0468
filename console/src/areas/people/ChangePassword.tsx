import { send, SESSION } from "../../api/client";
import { toast } from "../../ui";
import { FormDialog, PasswordField } from "./forms";

async function change(fields: Record<string, string>) {
  await send("PUT", `${SESSION}/password`, fields);
  toast("Your password is changed, and your other sessions have ended.");
}

export function ChangePassword({ onClose }: { onClose: () => void }) {
  return (
    <FormDialog title="Change your password" action="Change" submit={change} onClose={onClose}>
      <PasswordField label="Current password" name="current" isNew={false} />
      <PasswordField label="New password" name="new" isNew />
    </FormDialog>
  );
}
