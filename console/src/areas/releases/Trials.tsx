import { Link } from "wouter";
import { url } from "../../api/client";
import { count } from "../../ui";
import type { Replay, Tests } from "./review";
import { Section } from "./Section";
import { Sentence } from "./Sentence";

export function TestResults({ tests: { passed, failed, not_run } }: { tests: Tests }) {
  const ran = passed + failed.length;
  const verdict = failed.length > 0 ? `${failed.length} of ${ran} failed` : ran > 0 ? `${passed} passed` : "None";
  const tone = failed.length > 0 ? "bad" : ran > 0 ? "good" : "neutral";
  return (
    <Section title="Tests" verdict={verdict} tone={tone} open={failed.length > 0}>
      <p className="muted">
        {ran > 0 ? `${passed} of ${count(ran, "scripted scenario")} passed.` : "There are no scripted scenarios."}
        {not_run > 0 && ` Not run, for want of a model or of time: ${not_run}.`}
      </p>
      <ul className="release-list">
        {failed.map(({ name, file, failures }, index) => (
          <li key={index}>
            <strong>{name}</strong>
            {failures.map(({ line, message }, at) => (
              <p key={at} className="small">
                <Sentence>{message}</Sentence>{" "}
                <span className="muted">
                  ({file}, line {line})
                </span>
              </p>
            ))}
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Differing({ id, parting, ended, would_end }: Replay["differing"][number]) {
  const facts = [
    ["It had", parting?.recorded],
    ["Now", parting?.draft],
    ["Ended", ended],
    ["Would end", would_end],
  ];
  return (
    <li>
      <Link href={url`/conversations/${id}`}>{id}</Link>
      {parting?.step && ` parts at ${parting.procedure}, step ${parting.step}`}
      <dl className="release-facts small">
        {facts.map(
          ([label, text]) =>
            text && (
              <div key={label}>
                <dt className="muted">{label}</dt>
                <dd>{text}</dd>
              </div>
            ),
        )}
      </dl>
    </li>
  );
}

export function ReplayResults({ replay: { conversations, differ, approximate, differing } }: { replay: Replay }) {
  const same = conversations > 0 ? `${conversations} the same` : "None yet";
  const tone = differ > 0 ? "warn" : conversations > 0 ? "good" : "neutral";
  return (
    <Section
      title="Replay"
      verdict={differ > 0 ? `${differ} of ${conversations} different` : same}
      tone={tone}
      open={differ > 0}
    >
      <p className="muted">
        {conversations > 0
          ? `Replayed ${count(conversations, "recent conversation")} with their recorded results. No tool or model was called.`
          : "Once customers have talked to the agent, their conversations are replayed here."}
        {approximate > 0 && ` The result is approximate for ${approximate}.`}
      </p>
      <ul className="release-list">
        {differing.map((replayed) => (
          <Differing key={replayed.id} {...replayed} />
        ))}
      </ul>
    </Section>
  );
}
