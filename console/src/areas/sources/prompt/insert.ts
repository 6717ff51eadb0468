import type { Completion, CompletionSource } from "@codemirror/autocomplete";
import type { EditorView } from "@codemirror/view";
import type { Name, Names } from "../api";

export type Opened = (kind: "step" | "procedure", view: EditorView, at: number) => void;

/** The menu that `{{` and `@` open. `opened` hears of each new block, whose settings can then be shown. */
export function pillSource(names: () => Names, opened?: Opened): CompletionSource {
  return (context) => {
    const typed = context.matchBefore(/\{\{[\w#: -]{0,40}|(?<![\w@])@[\w-]*/);
    if (!typed) return null;
    const start = typed.from;
    const block = (kind: "step" | "procedure", label: string, detail: string, name: string): Completion => ({
      label,
      detail,
      section: { name: "Checklist", rank: 0 },
      boost: kind === "step" ? 1 : 0,
      apply(view, _completion, _from, to) {
        const [text, gap] = [view.state.doc.toString(), kind === "step" ? "" : "\n"];
        let tag = `{{#${kind} ${name}}}`;
        for (let number = 2; text.includes(tag); number++) tag = `{{#${kind} ${name}${gap ? "-" : " "}${number}}}`;
        const changes = { from: start, to, insert: `${tag}${gap}${gap}{{/${kind}}}` };
        view.dispatch({ changes, selection: { anchor: start + tag.length + gap.length } });
        opened?.(kind, view, start);
      },
    });
    const pills = (kind: string, section: string, rank: number, list: Name[]) =>
      list.map(({ name, detail }): Completion => ({
        label: name,
        detail,
        section: { name: section, rank },
        apply: (view, _completion, _from, to) => {
          const insert = `{{${kind}:${name}}}`;
          view.dispatch({ changes: { from: start, to, insert }, selection: { anchor: start + insert.length } });
        },
      }));
    const { tools, components, agents, checklists, procedures } = names();
    return {
      from: start + (/^(?:@|\{\{(?:#|\w+:)?)/.exec(typed.text)?.[0].length ?? 0),
      options: [
        block("step", "Procedure step", "A step that the engine ticks off", "New step"),
        block("procedure", "Procedure section", "A named checklist", "new-procedure"),
        ...pills("TOOL", "Tools", 1, tools),
        ...pills("PROCEDURE", "Procedures", 2, [...checklists, ...procedures]),
        ...pills("COMPONENT", "Components", 3, components),
        ...pills("AGENT", "Agents", 4, agents),
      ],
    };
  };
}
