import { useMutation } from "@tanstack/react-query";
import { CircleHelp, Forward, Headset, MessageCircle, ShieldCheck, type LucideIcon } from "lucide-react";
import { send, url } from "../../api/client";
import { useMay } from "../../api/session";
import { Ago, Badge, Button, toast, type Tone } from "../../ui";
import { conversationPath, type Task } from "../conversations/api";
import { Facts } from "../conversations/words";
import { refreshInbox } from "./live";

const KINDS: Record<Task["kind"], [string, Tone, LucideIcon]> = {
  approval: ["Approval", "info", ShieldCheck],
  unknown: ["Unknown outcome", "bad", CircleHelp],
  handoff: ["Handoff", "warn", Forward],
  unanswered: ["Customer replied", "accent", MessageCircle],
  with_staff: ["With staff", "neutral", Headset],
};

export function KindBadge({ task: { kind, team } }: { task: Task }) {
  const [name, tone, icon] = KINDS[kind];
  return (
    <Badge tone={tone} icon={icon}>
      {name}
      {team && ` · ${team}`}
    </Badge>
  );
}

export function TaskCard({ conversation, task }: { conversation: string; task: Task }) {
  const maySupervise = useMay("supervise");
  return (
    <section className="inbox-task stack" aria-label={`${KINDS[task.kind][0]} ${task.tool ?? ""}`.trim()}>
      <div className="row wrap">
        <KindBadge task={task} />
        <span className="grow muted small number">
          <Ago at={task.since} />
        </span>
      </div>
      {task.tool && (
        <div className="inbox-call">
          <code>{task.tool}</code>
          <Facts values={task.args ?? {}} />
        </div>
      )}
      <p>{task.reason}</p>
      {task.summary && <p className="inbox-summary muted">{task.summary}</p>}
      {task.until && (
        <p className="muted small">
          Exactly this call runs if it is approved. It expires <Ago at={task.until} />.
        </p>
      )}
      {task.kind === "unknown" && (
        <p className="muted small">
          Check in the other system whether it went through. Until you say that it did not, it counts against limits.
        </p>
      )}
      {maySupervise && task.tool && <Choice conversation={conversation} task={task} />}
    </section>
  );
}

function Choice({ conversation, task: { kind, call, tool } }: { conversation: string; task: Task }) {
  const approves = kind === "approval";
  const choose = useMutation({
    mutationFn: (yes: boolean) =>
      approves
        ? send("POST", url`/v1/approvals/${`${conversation}~${call}`}`, { decision: yes ? "approve" : "reject" })
        : send("POST", `${conversationPath(conversation)}/settle`, { call, happened: yes }),
    onSuccess: (_, yes) =>
      toast(
        approves
          ? `${yes ? "Approved" : "Rejected"} ${tool}.`
          : `Recorded that ${tool} did${yes ? "" : " not"} happen.`,
      ),
    onSettled: refreshInbox,
  });
  return (
    <div className="inbox-choice row">
      <Button look={approves ? "primary" : undefined} disabled={choose.isPending} onClick={() => choose.mutate(true)}>
        {approves ? "Approve" : "It happened"}
      </Button>
      <Button look={approves ? "danger" : undefined} disabled={choose.isPending} onClick={() => choose.mutate(false)}>
        {approves ? "Reject" : "It did not happen"}
      </Button>
    </div>
  );
}
