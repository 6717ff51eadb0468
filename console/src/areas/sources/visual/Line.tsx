import { asText, isRecord, type Block } from "../api";
import { conditionOf, WAYS, wayOf } from "../forms/Condition";
import { useEditing } from "./editing";
import { settingsOf, withSetting, withWords, wordsOf } from "./fields";
import { kindOf, KINDS, PHRASES } from "./kinds";
import { isBare } from "./tree";
import { Words } from "./Words";

const STEP_MENU = Object.keys(KINDS).filter((kind) => KINDS[kind]?.holder === "steps" || kind === "section");
const WHO = {
  customer: "The customer confirms",
  approval: "Staff approve",
  both: "The customer confirms, and staff approve",
  gate: "A condition must hold",
};

/** What a block says on its own line. */
export function Line({ block, isFirst }: { block: Block; isFirst: boolean }) {
  const editing = useEditing();
  const kind = kindOf(block);
  const isProse = block.kind === "do" || block.kind === "line";
  const isWordless = ["end", "else"].includes(block.kind);
  return (
    <>
      {block.kind === "line" && <span className="block-number">{asText(block.fields.number)}.</span>}
      {!isProse && (
        <span
          className={`block-kind kind-${block.kind}`}
          data-stop={isWordless || undefined}
          tabIndex={isWordless ? 0 : undefined}
        >
          <kind.icon aria-hidden />
          {block.kind === "if" && !isFirst ? "Else if" : block.kind !== "section" && kind.name}
        </span>
      )}
      {block.kind === "if" ? (
        <ConditionWords block={block} field="if" />
      ) : block.kind === "checkpoint" ? (
        <Checkpoint block={block} />
      ) : block.kind === "wait" ? (
        <Wait block={block} />
      ) : block.kind === "set" ? (
        <button type="button" data-stop className="block-summary" onClick={() => editing.openSettings(block.id)}>
          {Object.entries(block.fields.set ?? {})
            .map(([name, value]) => `${name} = ${asText(value)}`)
            .join(", ") || "Choose variables"}
        </button>
      ) : (
        !isWordless && (
          <Words
            label={kind.name}
            value={wordsOf(block)}
            onChange={(words) => editing.type(block.id, (it) => withWords(it, words))}
            placeholder={kind.placeholder}
            className={kind.isCode ? "is-code" : isProse ? "is-prose" : undefined}
            names={kind.names}
            mentions={isProse}
            multiline={block.kind === "raw"}
            blocks={
              isBare(block)
                ? {
                    kinds: block.kind === "line" ? Object.keys(PHRASES) : STEP_MENU,
                    pick: (it) => editing.become(block.id, it),
                  }
                : undefined
            }
          />
        )
      )}
    </>
  );
}

function ConditionWords({ block, field }: { block: Block; field: string }) {
  const editing = useEditing();
  const condition = settingsOf(block)[field];
  const [way, words] = wayOf(condition);
  return (
    <>
      <button
        type="button"
        className="block-way"
        title="Open the condition builder"
        onClick={() => editing.openSettings(block.id)}
      >
        {WAYS[way]?.field}
      </button>
      <Words
        label="Condition"
        value={words}
        onChange={(typed) => editing.type(block.id, (it) => withSetting(it, field, conditionOf(way, typed, condition)))}
        placeholder={way === "language" ? "the customer…" : undefined}
        className={way === "language" ? undefined : "is-code"}
        names={WAYS[way]?.names}
        multiline={way === "code"}
      />
    </>
  );
}

type ChoiceProps = { label: string; value: string; options: Record<string, string>; onChange: (value: string) => void };

function Choice({ label, value, options, onChange }: ChoiceProps) {
  return (
    <select
      data-stop
      className="block-choice"
      aria-label={label}
      value={value}
      disabled={useEditing().readOnly}
      onChange={(event) => onChange(event.target.value)}
    >
      {Object.entries({ ...options, [value]: options[value] ?? value }).map(([option, name]) => (
        <option key={option} value={option}>
          {name}
        </option>
      ))}
    </select>
  );
}

function Checkpoint({ block }: { block: Block }) {
  const editing = useEditing();
  const { gate, kind, checkpoint } = settingsOf(block);
  const who = gate !== undefined ? "gate" : asText(isRecord(checkpoint) ? (kind ?? "customer") : checkpoint);
  const choose = (next: string) => (old: Block) => {
    if (next !== "gate" && who !== "gate")
      return withSetting(
        old,
        kind ? "kind" : "checkpoint",
        isRecord(checkpoint) && !kind ? { ...checkpoint, kind: next } : next,
      );
    const cleared = ["text", "timeout", "message", "on_fail"].reduce((it, key) => withSetting(it, key, undefined), old);
    return withSetting(cleared, "checkpoint", next === "gate" ? { gate: { rule: "" } } : next);
  };
  return (
    <>
      <Choice
        label="Checkpoint"
        value={who}
        options={WHO}
        onChange={(next) => editing.change(block.id, choose(next))}
      />
      {who === "gate" && <ConditionWords block={block} field="gate" />}
    </>
  );
}

function Wait({ block }: { block: Block }) {
  const editing = useEditing();
  const { event, timeout } = settingsOf(block);
  const choose = (next: string) => (old: Block) =>
    withSetting(withSetting(old, "wait", next === "event" ? { event: "" } : next), "timeout", timeout);
  return (
    <>
      <Choice
        label="Wait"
        value={event === undefined ? "message" : "event"}
        options={{ message: "For a message", event: "For an event" }}
        onChange={(next) => editing.change(block.id, choose(next))}
      />
      {event !== undefined && (
        <Words
          label="Event"
          className="is-code"
          placeholder="payment.confirmed"
          value={asText(event)}
          onChange={(name) => editing.type(block.id, (it) => withSetting(it, "event", name))}
        />
      )}
    </>
  );
}
