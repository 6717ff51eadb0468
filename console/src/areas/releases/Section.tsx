import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, type Tone } from "../../ui";

interface Props {
  title: string;
  verdict: string;
  tone: Tone;
  open?: boolean;
  children: ReactNode;
}

/** One part of a review: its verdict at a glance, and its reasons below. */
export function Section({ title, verdict, tone, open, children }: Props) {
  return (
    <details className="release-section" open={open}>
      <summary>
        <ChevronRight aria-hidden />
        <span className="grow">{title}</span>
        <Badge tone={tone}>{verdict}</Badge>
      </summary>
      <div className="stack">{children}</div>
    </details>
  );
}
