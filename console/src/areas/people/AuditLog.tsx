import { ScrollText } from "lucide-react";
import { useState } from "react";
import { url, useGet } from "../../api/client";
import { Ago, Button, Card, Empty, Loaded } from "../../ui";

interface Deeds {
  items: { at: string; who: string; action: string; subject: string }[];
  next: string | null;
}

export function AuditLog() {
  return (
    <Card title="Audit log" hint="Who published, approved and changed what." flush>
      <From cursor="" />
    </Card>
  );
}

function From({ cursor }: { cursor: string }) {
  const [more, setMore] = useState(false);
  return (
    <Loaded query={useGet<Deeds>(url`/v1/audit-log?cursor=${cursor}`)}>
      {({ items, next }) => (
        <>
          {items.length === 0 && <Empty icon={ScrollText} title="Nothing has been done yet" />}
          <ol className="people-list">
            {items.map(({ at, who, action, subject }, index) => (
              <li key={index} className="row">
                <p className="grow">
                  <strong>{who}</strong> <span className="muted">{action}</span> {subject}
                </p>
                <span className="muted small">
                  <Ago at={at} />
                </span>
              </li>
            ))}
          </ol>
          {next && more && <From cursor={next} />}
          {next && !more && (
            <Button look="quiet" onClick={() => setMore(true)}>
              Show older
            </Button>
          )}
        </>
      )}
    </Loaded>
  );
}
