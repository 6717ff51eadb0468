import { useMutation } from "@tanstack/react-query";
import { Wrench } from "lucide-react";
import { Link } from "wouter";
import { send, url, useGet } from "../../api/client";
import { useMay } from "../../api/session";
import { refreshSources } from "../../api/sources";
import { Badge, Card, count, Empty, Loaded, Switch, toast } from "../../ui";

interface Tool {
  name: string;
  path: string;
  description: string;
  enabled: boolean;
  writes: boolean;
  method: string;
  url: string | null;
  confirm: boolean;
  approval: boolean;
  limits: number;
  gates: number;
}

export function Tools() {
  const tools = useGet<{ items: Tool[] }>("/v1/tools");
  const path = tools.data?.items[0]?.path;
  const open = path && (
    <Link className="button" href={url`/procedures/${path}`}>
      Open {path}
    </Link>
  );
  return (
    <Card title="Tools" hint="A switch acts at once, also in conversations that are running." actions={open} flush>
      <Loaded query={tools}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty icon={Wrench} title="No tools are live">
              A tool lets the agent look something up, or act, in your own systems. An admin adds them to tools.yaml.
            </Empty>
          ) : (
            <ul className="settings-rows">
              {items.map((tool) => (
                <Row key={tool.name} tool={tool} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}

function Row({ tool }: { tool: Tool }) {
  const maySwitch = useMay("author");
  const switching = useMutation({
    mutationFn: (enabled: boolean) => send("PATCH", url`/v1/tools/${tool.name}`, { enabled }),
    onSuccess: (_, enabled) => toast(`${tool.name} is switched ${enabled ? "on" : "off"}.`),
    onSettled: refreshSources,
  });
  const guards = [
    tool.confirm && "Customer confirms",
    tool.approval && "Staff approve",
    tool.limits > 0 && count(tool.limits, "limit"),
    tool.gates > 0 && count(tool.gates, "gate"),
  ];
  return (
    <li>
      <div className="grow">
        <div className="row wrap">
          <strong>{tool.name}</strong>
          <Badge tone={tool.writes ? "warn" : "info"}>{tool.writes ? "Writes" : "Reads"}</Badge>
          {guards.map((guard) => guard && <Badge key={guard}>{guard}</Badge>)}
          {!tool.enabled && <Badge tone="bad">Off</Badge>}
        </div>
        <p>{tool.description}</p>
        <code className="muted">
          {tool.method} {tool.url}
        </code>
      </div>
      {maySwitch && (
        <Switch
          label={<span className="unseen">{tool.name}</span>}
          checked={switching.isPending ? switching.variables : tool.enabled}
          onChange={(enabled) => switching.isPending || switching.mutate(enabled)}
        />
      )}
    </li>
  );
}
