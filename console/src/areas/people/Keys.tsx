import { KeyRound, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { refresh, send, url, useGet } from "../../api/client";
import type { Permission } from "../../api/session";
import { Badge, Button, Card, Dialog, Empty, Field, IconButton, Loaded } from "../../ui";
import { FormDialog } from "./forms";

interface Key {
  id: number;
  name: string;
  scopes: Permission[];
}

const SCOPES: Record<Permission, string> = {
  converse: "send customers' messages and outside events",
  read: "see conversations, sources and statistics",
  supervise: "decide approvals, take over and hand back",
  author: "save, preview and publish",
  administer: "manage people, keys and connections",
};

const reload = () => refresh("/v1/keys", "/v1/audit-log");

export function Keys() {
  const keys = useGet<{ items: Key[] }>("/v1/keys");
  const [making, setMaking] = useState(false);
  const [made, setMade] = useState<string>();
  async function make({ name, ...scopes }: Record<string, string>) {
    setMade((await send<{ key: string }>("POST", "/v1/keys", { name, scopes: Object.keys(scopes) })).key);
    await reload();
  }
  const add = (
    <Button icon={Plus} onClick={() => setMaking(true)}>
      Make a key
    </Button>
  );
  return (
    <Card title="API keys" hint="For your own servers. Give each only the scopes that it needs." actions={add} flush>
      <Loaded query={keys}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty icon={KeyRound} title="No stored keys">
              A website or helpdesk that passes on messages needs one with the scope converse.
            </Empty>
          ) : (
            <ul className="people-list">
              {items.map((key) => (
                <KeyRow key={key.id} {...key} />
              ))}
            </ul>
          )
        }
      </Loaded>
      {making && (
        <FormDialog title="Make a key" action="Make" submit={make} onClose={() => setMaking(false)}>
          <Field label="Name">
            <input name="name" required placeholder="Website" />
          </Field>
          {Object.entries(SCOPES).map(([scope, allows]) => (
            <label key={scope} className="row">
              <input type="checkbox" name={scope} defaultChecked={scope === "converse"} />
              <span>
                {scope} <span className="muted">· {allows}</span>
              </span>
            </label>
          ))}
        </FormDialog>
      )}
      {made && !making && (
        <Dialog title="Copy the key now" onClose={() => setMade(undefined)}>
          <Field label="Key" hint="Only its hash is stored, so it cannot be shown again.">
            <input readOnly value={made} onFocus={(event) => event.target.select()} />
          </Field>
        </Dialog>
      )}
    </Card>
  );
}

function KeyRow({ id, name, scopes }: Key) {
  const [revoking, setRevoking] = useState(false);
  const revoke = () => send("DELETE", url`/v1/keys/${id}`).then(reload);
  return (
    <li className="row wrap">
      <strong className="grow truncate">{name}</strong>
      {scopes.map((scope) => (
        <Badge key={scope}>{scope}</Badge>
      ))}
      <IconButton label={`Revoke ${name}`} icon={Trash2} onClick={() => setRevoking(true)} />
      {revoking && (
        <FormDialog title={`Revoke ${name}?`} action="Revoke" submit={revoke} onClose={() => setRevoking(false)}>
          <p>Whatever uses this key is refused from now on.</p>
        </FormDialog>
      )}
    </li>
  );
}
