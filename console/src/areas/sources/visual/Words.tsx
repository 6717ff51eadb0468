import { Wrench, type LucideIcon } from "lucide-react";
import { useId, useRef, useState, type KeyboardEvent } from "react";
import { flushSync } from "react-dom";
import type { Names } from "../api";
import { useDraft } from "../editor/draft";
import { useEditing } from "./editing";
import { KINDS } from "./kinds";

const MENTION = /((?<![\w@])@\w[\w-]*|\{\{[^{}]*\}\})/;
const MOST_OPTIONS = 40;

interface Option {
  name: string;
  detail: string;
  icon?: LucideIcon;
  pick: () => void;
}

interface Props {
  label: string;
  value: string;
  onChange: (value: string) => void;
  placeholder?: string;
  className?: string;
  /** The whole value is one of these. */
  names?: keyof Names;
  /** `@` picks a tool. */
  mentions?: boolean;
  /** `/` offers these kinds of block. */
  blocks?: { kinds: string[]; pick: (kind: string) => void };
  /** Enter begins a line, and not a step. */
  multiline?: boolean;
}

/** Text that reads like a line of a document, grows with its words, and has the menus. */
export function Words({ label, value, onChange, placeholder, className, names, mentions, blocks, multiline }: Props) {
  const [draft, { readOnly }, menu] = [useDraft(), useEditing(), useId()];
  const input = useRef<HTMLTextAreaElement>(null);
  /** Where the cursor was when a menu was called for. */
  const [caret, setCaret] = useState<number>();
  const [active, setActive] = useState(0);

  const write = (before: string, after = "") => {
    flushSync(() => onChange(before + after));
    input.current?.setSelectionRange(before.length, before.length);
  };
  const offered = (at: number): [string, Option[]] => {
    const known = draft.state.checked.names;
    const mention = mentions && /(?<![\w@])@([\w-]*)$/.exec(value.slice(0, at));
    if (blocks && value.startsWith("/")) {
      return [
        value.slice(1),
        blocks.kinds.flatMap((kind) =>
          KINDS[kind] ? [{ ...KINDS[kind], detail: KINDS[kind].hint, pick: () => blocks.pick(kind) }] : [],
        ),
      ];
    }
    if (mention) {
      const pick = (name: string) => () => write(`${value.slice(0, mention.index)}@${name}`, value.slice(at));
      return [mention[1] ?? "", known.tools.map((tool) => ({ ...tool, icon: Wrench, pick: pick(tool.name) }))];
    }
    return [value, (names ? known[names] : []).map((it) => ({ ...it, pick: () => write(it.name) }))];
  };
  const options = caret === undefined || readOnly ? [] : matching(...offered(caret));
  const choose = (option?: Option) => {
    setCaret(undefined);
    option?.pick();
  };
  const open = (at: number) => {
    setCaret(at);
    setActive(0);
  };
  const pressed = (event: KeyboardEvent) => {
    if (multiline && event.key === "Enter" && !event.ctrlKey && !event.metaKey) event.stopPropagation();
    if (options.length === 0 || event.nativeEvent.isComposing) return;
    const by = { ArrowDown: 1, ArrowUp: options.length - 1 }[event.key];
    if (by !== undefined) setActive((active + by) % options.length);
    else if (event.key === "Enter" || event.key === "Tab") choose(options[active]);
    else if (event.key === "Escape" || event.key === "ArrowLeft") return choose();
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  return (
    <div className={`words ${className ?? ""}`}>
      <div aria-hidden className="words-shape">
        {(value || placeholder || "")
          .split(MENTION)
          .map((part, index) => (index % 2 ? <mark key={index}>{part}</mark> : part))}{" "}
      </div>
      <textarea
        ref={input}
        data-stop
        rows={1}
        aria-label={label}
        aria-controls={options.length > 0 ? menu : undefined}
        aria-activedescendant={options.length > 0 ? `${menu}-${active}` : undefined}
        {...{ value, placeholder, readOnly }}
        spellCheck={mentions}
        onChange={({ target }) => {
          onChange(target.value);
          open(target.selectionStart);
        }}
        onFocus={() => names && !value && open(0)}
        onBlur={() => choose()}
        onClick={() => value && choose()}
        onKeyDown={pressed}
      />
      {options.length > 0 && (
        <ul
          id={menu}
          role="listbox"
          aria-label="Suggestions"
          tabIndex={0}
          className="words-menu"
          ref={reveal}
          onMouseDown={(event) => event.preventDefault()}
        >
          {options.map(({ name, detail, icon: Icon }, index) => (
            <li
              key={name}
              id={`${menu}-${index}`}
              role="option"
              aria-selected={index === active}
              ref={index === active ? reveal : undefined}
              onClick={() => choose(options[index])}
            >
              {Icon && <Icon aria-hidden />}
              {name} <span className="muted small truncate">{detail}</span>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

function reveal(element: HTMLElement | null) {
  element?.scrollIntoView({ block: "nearest" });
}

/** Names that begin with what was typed come first. */
function matching(typed: string, options: Option[]): Option[] {
  const squeezed = (text: string) => text.toLowerCase().replaceAll(" ", "");
  const rank = ({ name, detail }: Option) => {
    const at = squeezed(name).indexOf(squeezed(typed));
    return at >= 0 ? Math.min(at, 1) : detail.toLowerCase().includes(typed.toLowerCase()) ? 2 : -1;
  };
  const found = options
    .filter((option) => rank(option) >= 0)
    .sort((a, b) => rank(a) - rank(b) || Number(b.name === typed) - Number(a.name === typed));
  return found.slice(0, MOST_OPTIONS);
}
