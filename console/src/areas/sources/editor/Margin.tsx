import { ShieldCheck, Sparkles } from "lucide-react";
import { Sentence } from "../../releases/Sentence";
import type { MarginNote } from "../api";

/** Who answers for a step. The sentences show on hover, and on a tap. */
export function Margin({ notes }: { notes: MarginNote[] }) {
  const duties = [
    { title: "Enforced in code", Icon: ShieldCheck, look: "margin-code", lines: notes.flatMap((it) => it.enforced) },
    {
      title: "Left to the model",
      Icon: Sparkles,
      look: "margin-model",
      lines: notes.flatMap((it) => it.left_to_model),
    },
  ].filter(({ lines }) => lines.length > 0);
  if (duties.length === 0) return null;
  return (
    <span
      className="margin"
      tabIndex={0}
      role="note"
      aria-label={duties.map(({ title, lines }) => `${title}: ${lines.join(" ")}`).join(" ")}
    >
      {duties.map(({ Icon, look }) => (
        <Icon key={look} aria-hidden className={look} />
      ))}
      <span className="margin-detail">
        {duties.map(({ title, look, lines }) => (
          <span key={look}>
            <strong className={look}>{title}</strong>
            {lines.map((line, index) => (
              <span key={index}>
                <Sentence>{line}</Sentence>
              </span>
            ))}
          </span>
        ))}
      </span>
    </span>
  );
}
