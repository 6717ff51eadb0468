import { Check, Circle, CircleDot, CircleStop, Clock, Lock, Minus, type LucideIcon } from "lucide-react";
import { Link } from "wouter";
import { url } from "../../api/client";
import { count } from "../../ui";
import type { Mark, Run } from "./api";
import { RunBadge } from "./words";

const MARKS: Record<Mark | "here" | "stopped", [LucideIcon, string]> = {
  done: [Check, "Done"],
  open: [Circle, "Not done"],
  locked: [Lock, "Locked"],
  accepted: [Clock, "Accepted, and not confirmed yet"],
  skipped: [Minus, "Does not apply"],
  here: [CircleDot, "The run is here"],
  stopped: [CircleStop, "The run stopped here"],
};

function lastMark({ state }: Run) {
  if (state === "completed" || state === "ended" || state === "switched") return "done";
  return state === "open" || state === "waiting" || state === "silent" ? "here" : "stopped";
}

/** The steps that a run took, or a checklist. `onPick` gets the event that opened a step. */
export function Path({ run, onPick }: { run: Run; onPick: (seq: number) => void }) {
  const found = run.steps.findLastIndex(({ id }) => id === run.step);
  const here = found < 0 ? run.steps.length - 1 : found;
  return (
    <section className="talk-path">
      <div className="row">
        <h2 className="grow truncate">
          {run.file ? <Link href={url`/procedures/${run.file}`}>{run.name}</Link> : run.name}
        </h2>
        {run.release !== null && <span className="muted small">Release {run.release}</span>}
        <RunBadge state={run.state} />
      </div>
      <ol>
        {run.steps.map(({ title, seq, mark }, index) => {
          const shownMark = mark ?? (index < here ? "done" : index === here ? lastMark(run) : "open");
          const [Icon, meaning] = MARKS[shownMark];
          return (
            <li key={index} className={`talk-step-${shownMark}`} title={title}>
              <Icon role="img" aria-label={meaning} />
              {seq === null ? (
                <span>{title}</span>
              ) : (
                <button type="button" onClick={() => onPick(seq)}>
                  <span>{title}</span>
                </button>
              )}
            </li>
          );
        })}
      </ol>
      {run.not_taken.length > 0 && (
        <details className="muted small">
          <summary>{count(run.not_taken.length, "step")} not taken</summary>
          <ul>
            {run.not_taken.map((title, index) => (
              <li key={index} title={title}>
                <Minus aria-hidden />
                <span>{title}</span>
              </li>
            ))}
          </ul>
        </details>
      )}
    </section>
  );
}
