import { Circle, CircleCheck, CircleDot, CircleMinus, CircleX, Lock, type LucideIcon } from "lucide-react";
import { Sentence } from "../../releases/Sentence";
import { asText } from "../api";
import type { StepState, View } from "./session";

const STATES: Record<StepState, [LucideIcon, string]> = {
  ahead: [Circle, "Still to come"],
  open: [CircleDot, "Open"],
  locked: [Lock, "Locked"],
  done: [CircleCheck, "Done"],
  skipped: [CircleMinus, "Does not apply"],
  failed: [CircleX, "Failed"],
};

function reveal(step: HTMLElement | null) {
  step?.scrollIntoView({ block: "nearest" });
}

export function Progress({ view: { progress, corrections, variables } }: { view: View }) {
  const set = Object.entries(variables).filter(([, value]) => value !== null);
  if (progress.length + corrections.length + set.length === 0) return null;
  return (
    <section className="preview-progress" aria-label="Progress" tabIndex={0}>
      {progress.map(({ name, steps }, index) => (
        <div key={index}>
          <h3>{name}</h3>
          <ol>
            {steps.map(({ id, title, state }) => {
              const [Icon, label] = STATES[state];
              return (
                <li key={id} className={`is-${state}`} title={title} ref={state === "open" ? reveal : undefined}>
                  <Icon aria-hidden />
                  <span className="unseen">{label}: </span>
                  <span className="truncate">
                    <Sentence>{title}</Sentence>
                  </span>
                </li>
              );
            })}
          </ol>
        </div>
      ))}
      {set.length > 0 && (
        <div>
          <h3>Variables</h3>
          {set.map(([name, value]) => (
            <p key={name}>
              <code className="muted">{name}</code> {asText(value)}
            </p>
          ))}
        </div>
      )}
      {corrections.length > 0 && (
        <div>
          <h3>Corrections</h3>
          {corrections.map((text, index) => (
            <p key={index} className="preview-correction">
              {text}
            </p>
          ))}
        </div>
      )}
    </section>
  );
}
