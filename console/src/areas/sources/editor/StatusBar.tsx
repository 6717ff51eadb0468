import { CircleCheck, CircleX, ShieldCheck, Sparkles, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { Badge, count, Notice } from "../../../ui";
import { Sentence } from "../../releases/Sentence";
import { editorOf, type Finding } from "../api";
import { isUnsaved, useDraftState } from "./draft";

const BROKEN_SHOWN = 5;

export function Findings({ findings, withLines }: { findings: Finding[]; withLines?: boolean }) {
  return findings.map(({ severity, line, message, fix }, index) => (
    <p key={index} className={`editor-finding ${severity}`}>
      {severity === "error" ? <CircleX aria-label="Error" /> : <TriangleAlert aria-label="Warning" />}
      <span>
        {withLines && `Line ${line}: `}
        <Sentence>{message}</Sentence>{" "}
        <span className="muted">
          <Sentence>{fix}</Sentence>
        </span>
      </span>
    </p>
  ));
}

export function StatusBar() {
  const { diagnostics, broken } = useDraftState((state) => state.checked);
  const failure = useDraftState((state) => state.failure);
  const saving = useDraftState((state) =>
    isUnsaved(state) ? "Unsaved changes" : `Saved as version ${state.saved.version}`,
  );
  const [isOpen, setOpen] = useState(false);
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const warnings = diagnostics.length - errors;
  const hasDetails = diagnostics.length + broken.length > 0;
  return (
    <div className="editor-status">
      {failure && <Notice tone="bad">{failure}</Notice>}
      {isOpen && hasDetails && (
        <div className="editor-problems" role="region" aria-label="Problems" tabIndex={0}>
          <Findings withLines findings={diagnostics} />
          {broken.slice(0, BROKEN_SHOWN).map((path) => (
            <p key={path} className="small">
              <Link href={path.includes("/") ? editorOf(path) : "/settings"}>{path}</Link> has errors too.
            </p>
          ))}
        </div>
      )}
      <div className="row small">
        <button
          type="button"
          className="row"
          aria-live="polite"
          aria-expanded={isOpen && hasDetails}
          onClick={() => setOpen(!isOpen)}
        >
          {errors > 0 && (
            <Badge tone="bad" icon={CircleX}>
              {count(errors, "error")}
            </Badge>
          )}
          {errors === 0 && !failure && (
            <Badge tone="good" icon={CircleCheck}>
              Valid
            </Badge>
          )}
          {warnings > 0 && (
            <Badge tone="warn" icon={TriangleAlert}>
              {count(warnings, "warning")}
            </Badge>
          )}
          {broken.length > 0 && <Badge tone="warn">Errors in {count(broken.length, "other file")}</Badge>}
          <span className="unseen">Show problems</span>
        </button>
        <span className="muted grow truncate">{saving}</span>
        <span className="row muted editor-legend">
          <ShieldCheck aria-hidden className="margin-code" /> Enforced in code
          <Sparkles aria-hidden className="margin-model" /> Left to the model
        </span>
      </div>
    </div>
  );
}
