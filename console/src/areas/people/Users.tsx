import { useMutation } from "@tanstack/react-query";
import { KeyRound, Plus, Trash2, UsersRound } from "lucide-react";
import { useState } from "react";
import { refresh, send, SESSION, url, useGet } from "../../api/client";
import type { Role } from "../../api/session";
import { Button, Card, Empty, Field, IconButton, Loaded } from "../../ui";
import { FormDialog, PasswordField } from "./forms";

interface User {
  id: number;
  name: string;
  role: Role;
}

const ROLES: Record<Role, string> = {
  viewer: "looks",
  staff: "approves and replies",
  author: "writes and publishes",
  admin: "does everything",
};

const roleOptions = Object.entries(ROLES).map(([role, does]) => (
  <option key={role} value={role}>
    {role}: {does}
  </option>
));

async function change(method: string, path: string, body?: unknown) {
  await send(method, path, body);
  await refresh("/v1/users", "/v1/audit-log", SESSION);
}

export function Users() {
  const users = useGet<{ items: User[] }>("/v1/users");
  const [adding, setAdding] = useState(false);
  const add = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      Add a user
    </Button>
  );
  return (
    <Card title="Users" hint="Each signs in with a name and a password." actions={add} flush>
      <Loaded query={users}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty icon={UsersRound} title="Nobody has a password yet">
              Add yourself as an admin, so that the audit log shows names and not a key.
            </Empty>
          ) : (
            <ul className="people-list">
              {items.map((user) => (
                <UserRow key={user.id} user={user} />
              ))}
            </ul>
          )
        }
      </Loaded>
      {adding && (
        <FormDialog
          title="Add a user"
          action="Add"
          submit={(user) => change("POST", "/v1/users", user)}
          onClose={() => setAdding(false)}
        >
          <Field label="Name">
            <input name="name" required autoComplete="off" />
          </Field>
          <Field label="Role">
            <select name="role">{roleOptions}</select>
          </Field>
          <PasswordField label="Password" name="password" isNew />
        </FormDialog>
      )}
    </Card>
  );
}

function UserRow({ user }: { user: User }) {
  const path = url`/v1/users/${user.id}`;
  const [dialog, setDialog] = useState<"password" | "remove">();
  const setRole = useMutation({ mutationFn: (role: string) => change("PATCH", path, { role }) });
  const close = () => setDialog(undefined);
  return (
    <li className="row wrap">
      <strong className="grow truncate">{user.name}</strong>
      <select
        aria-label={`Role of ${user.name}`}
        value={user.role}
        onChange={(event) => setRole.mutate(event.target.value)}
      >
        {roleOptions}
      </select>
      <IconButton label={`Set a password for ${user.name}`} icon={KeyRound} onClick={() => setDialog("password")} />
      <IconButton label={`Remove ${user.name}`} icon={Trash2} onClick={() => setDialog("remove")} />
      {dialog === "password" && (
        <FormDialog
          title={`Set a password for ${user.name}`}
          action="Set"
          submit={(fields) => change("PATCH", path, fields)}
          onClose={close}
        >
          <PasswordField label="New password" name="password" isNew />
        </FormDialog>
      )}
      {dialog === "remove" && (
        <FormDialog
          title={`Remove ${user.name}?`}
          action="Remove"
          submit={() => change("DELETE", path)}
          onClose={close}
        >
          <p>They are signed out at once. What they did stays in the audit log.</p>
        </FormDialog>
      )}
    </li>
  );
}
