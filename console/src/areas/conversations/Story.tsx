import "./story.css";
import {
  Bot,
  CornerDownRight,
  Dot,
  Forward,
  Headset,
  ShieldCheck,
  StickyNote,
  TriangleAlert,
  User,
  Wrench,
} from "lucide-react";

const KINDS = {
  customer: [User, "Customer"],
  agent: [Bot, "Agent"],
  staff: [Headset, "Staff"],
  step: [CornerDownRight, "Step"],
  call: [Wrench, "Call"],
  checkpoint: [ShieldCheck, "Checkpoint"],
  trouble: [TriangleAlert, "Trouble"],
  handoff: [Forward, "Handoff"],
  note: [StickyNote, "Note"],
  detail: [Dot, "Detail"],
} as const;

/** A sentence of the server's story. */
export interface Entry {
  seq: number;
  at: string;
  kind: keyof typeof KINDS;
  text: string;
}

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

/** A trace as a story. `marked` is the `seq` of an entry to bring into view. */
export function Story({ entries, marked }: { entries: Entry[]; marked?: number }) {
  return (
    <ol className="story" aria-label="Trace">
      {entries.map(({ seq, at, kind, text }) => {
        const [Icon, name] = KINDS[kind];
        const isMarked = seq === marked;
        return (
          <li key={seq} className={`story-${kind}`} aria-current={isMarked} ref={isMarked ? bringIntoView : undefined}>
            <Icon role="img" aria-label={name} />
            <p>{text}</p>
            {(kind === "customer" || kind === "staff") && (
              <time className="muted small" dateTime={at} title={new Date(at).toLocaleString()}>
                {clock.format(new Date(at))}
              </time>
            )}
          </li>
        );
      })}
    </ol>
  );
}

function bringIntoView(entry: HTMLElement | null) {
  entry?.scrollIntoView({ block: "center" });
}
