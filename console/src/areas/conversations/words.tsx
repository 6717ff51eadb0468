import { Badge, type Tone } from "../../ui";
import type { Values } from "./api";

export const STATUSES = {
  active: ["With the agent", "neutral"],
  awaiting_confirmation: ["Awaiting a yes", "info"],
  awaiting_approval: ["Awaiting approval", "warn"],
  waiting: ["Awaiting an event", "info"],
  escalated: ["Handed off", "warn"],
  with_staff: ["With staff", "accent"],
  closed: ["Closed", "neutral"],
} satisfies Record<string, [string, Tone]>;

/** Each with what it means. In this order the charts stack them. */
export const RUN_STATES = {
  completed: ["Completed", "good", "It reached the end of its main steps."],
  ended: ["Ended", "good", "It took another way out that its author wrote."],
  switched: ["Switched", "good", "Its author sent it on to another procedure."],
  failed: ["Failed", "neutral", "The customer or staff said no, a gate or limit did, or its attempts ran out."],
  cancelled: ["Cancelled", "neutral", "The customer gave it up, or the conversation was closed."],
  silent: ["Gone silent", "neutral", "The customer has not answered for over an hour."],
  escalated: ["Escalated", "warn", "It was handed to staff."],
  error: ["Error", "bad", "It was handed to staff because something broke."],
  open: ["In progress", "info", "The customer has the next move."],
  waiting: ["Waiting", "info", "It waits for staff or for an outside event."],
} satisfies Record<string, [string, Tone, string]>;

export type Status = keyof typeof STATUSES;
export type RunState = keyof typeof RUN_STATES;

export function StatusBadge({ status }: { status: Status }) {
  const [name, tone] = STATUSES[status];
  return <Badge tone={tone}>{name}</Badge>;
}

export function RunBadge({ state }: { state: RunState }) {
  const [name, tone] = RUN_STATES[state];
  return <Badge tone={tone}>{name}</Badge>;
}

export function shown(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

export function customerName(customer: Values | null): string {
  return shown(customer?.name ?? customer?.email ?? customer?.id ?? "A customer");
}

export function Facts({ values }: { values: Values }) {
  return (
    <dl className="talk-facts">
      {Object.entries(values).map(([name, value]) => (
        <div key={name}>
          <dt className="muted">{name}</dt>
          <dd>{shown(value)}</dd>
        </div>
      ))}
    </dl>
  );
}
