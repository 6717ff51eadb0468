import { ShieldAlert, ShieldCheck } from "lucide-react";
import { useState } from "react";
import type { ReleaseChange } from "../../api/sources";
import { Badge, Button, count } from "../../ui";
import { Comparison } from "./Comparison";
import type { Findings, Loss, Path, Problem, Proof, Reached } from "./review";
import { Section } from "./Section";
import { Sentence } from "./Sentence";
import { describeChange } from "./words";

function Way({ path }: { path: Path }) {
  return (
    <p className="small">
      <Sentence>{`${path.start} ${path.steps.map((step) => step.summary).join(" → ")}`}</Sentence>
      {path.left_out > 0 && ` (and ${count(path.left_out, "step")} between)`}
    </p>
  );
}

type LossesProps = { losses: Loss[]; accepted: boolean; onAccept: (accepted: boolean) => void };

export function Losses({ losses, accepted, onAccept }: LossesProps) {
  if (losses.length === 0) return null;
  return (
    <section className="notice tone-bad stack" aria-label="Protections lost">
      <h3 className="row">
        <ShieldAlert aria-hidden /> This loses {count(losses.length, "protection")}
      </h3>
      <ul className="release-list">
        {losses.map(({ message, path }, index) => (
          <li key={index}>
            <strong>
              <Sentence>{message}</Sentence>
            </strong>
            {path && <Way path={path} />}
          </li>
        ))}
      </ul>
      <label className="row">
        <input type="checkbox" checked={accepted} onChange={(event) => onAccept(event.target.checked)} />I mean to give
        up {losses.length === 1 ? "this protection" : "these protections"}
      </label>
    </section>
  );
}

function Change({ change }: { change: ReleaseChange }) {
  const [isShown, setShown] = useState(false);
  return (
    <li>
      <div className="row">
        <code className="truncate">{change.path}</code>
        <span className="grow muted small release-nowrap">{describeChange(change)}</span>
        <Button look="quiet" aria-expanded={isShown} onClick={() => setShown(!isShown)}>
          {isShown ? "Hide" : "Compare"}
        </Button>
      </div>
      {isShown && <Comparison path={change.path} from={change.from ?? 0} to={change.to ?? 0} />}
    </li>
  );
}

export function Changes({ changes }: { changes: ReleaseChange[] }) {
  return (
    <Section title="Changes" verdict={count(changes.length, "file")} tone="neutral" open={changes.length <= 5}>
      <ul className="release-list tight">
        {changes.map((change) => (
          <Change key={change.path} change={change} />
        ))}
      </ul>
    </Section>
  );
}

export function Problems({ problems }: { problems: Problem[] }) {
  const errors = problems.filter((problem) => problem.severity === "error");
  const shown = errors.length > 0 ? errors : problems;
  const tone = errors.length > 0 ? "bad" : shown.length > 0 ? "warn" : "good";
  const verdict = shown.length > 0 ? count(shown.length, errors.length > 0 ? "error" : "warning") : "Valid";
  return (
    <Section title="Check" verdict={verdict} tone={tone} open={errors.length > 0}>
      {shown.length === 0 && <p className="muted">There are no errors and no warnings.</p>}
      <ul className="release-list">
        {shown.map(({ file, line, message, fix }, index) => (
          <li key={index}>
            <Sentence>{message}</Sentence>{" "}
            <span className="muted">
              <Sentence>{fix}</Sentence>
            </span>
            <p className="muted small">
              {file}, line {line}
            </p>
          </li>
        ))}
      </ul>
    </Section>
  );
}

const EDIT_TONES = { added: "good", removed: "bad", changed: "info" } as const;

function ReachedPart({ subject, id, edit, what, steps, reaches }: Reached) {
  return (
    <li>
      <Badge tone={EDIT_TONES[edit]}>{edit}</Badge> {subject} <strong>{id}</strong>
      {what.length > 0 && <span className="muted"> ({what.join(", ")})</span>}
      {steps.map((step, index) => (
        <p key={index} className="small">
          Step {step.step} {step.edit}: <Sentence>{step.summary}</Sentence>
        </p>
      ))}
      {reaches.procedures.length > 0 && <p className="muted small">Used by {reaches.procedures.join(", ")}.</p>}
      {reaches.writes.length > 0 && <p className="muted small">Reaches {reaches.writes.join(", ")}.</p>}
    </li>
  );
}

export function Radius({ changes, protections_lost: lost }: Findings["blast_radius"]) {
  const verdict = lost.length > 0 ? `${count(lost.length, "protection")} lost` : "No protection lost";
  return (
    <Section title="Blast radius" verdict={verdict} tone={lost.length > 0 ? "bad" : "good"} open={changes.length <= 5}>
      {changes.length === 0 && <p className="muted">Nothing changes in meaning.</p>}
      <ul className="release-list">
        {changes.map((change) => (
          <ReachedPart key={`${change.subject} ${change.id}`} {...change} />
        ))}
      </ul>
    </Section>
  );
}

export function Proofs({ proofs }: { proofs: Proof[] }) {
  return (
    <Section title="Proofs" verdict={count(proofs.length, "write")} tone="neutral" open={proofs.length <= 3}>
      {proofs.length === 0 && <p className="muted">No tool writes, so there is nothing to guard.</p>}
      <ul className="release-list">
        {proofs.map(({ tool, sentence, gaps }) => (
          <li key={tool} className="release-proof">
            <ShieldCheck aria-hidden />
            <div>
              <Sentence>{sentence}</Sentence>
              {gaps.map(({ guard, path }, index) => (
                <div key={index} className="muted">
                  <p className="small">
                    One path goes without: <Sentence>{guard.text}</Sentence>.
                  </p>
                  <Way path={path} />
                </div>
              ))}
            </div>
          </li>
        ))}
      </ul>
    </Section>
  );
}
