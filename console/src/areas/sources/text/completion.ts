import { autocompletion, type CompletionContext, type CompletionSource } from "@codemirror/autocomplete";
import type { Name, Names } from "../api";
import { ruleFields } from "../forms/rule";
import { KINDS } from "../visual/kinds";
import { SETTINGS } from "../visual/settings";

const plain = (...words: string[]): Name[] => words.map((name) => ({ name, detail: "" }));

const KEYS: Name[] = [
  ...Object.entries(KINDS).flatMap(([name, { holder, hint }]) => (holder === "steps" ? [{ name, detail: hint }] : [])),
  ...Object.values(SETTINGS).flatMap((settings) => settings.map(({ key, label }) => ({ name: key, detail: label }))),
  ...plain("if", "then", "else", "otherwise", "steps", "tools", "rule", "code", "gate", "completed", "name", "trigger"),
].filter(({ name }, index, all) => all.findIndex((other) => other.name === name) === index);

/** What stands just before the word that is being typed, and the names that can follow it. */
type Place = [RegExp, (names: Names, above: string) => Name[], string?];

const MENTION: Place = [/(?<![\w@])@$/, (names) => names.tools];

function parameters({ tools }: Names, above: string): Name[] {
  const place = (tool: Name) => above.lastIndexOf(tool.name);
  const nearest = tools.filter((tool) => place(tool) >= 0).sort((a, b) => place(b) - place(a))[0];
  return plain(...(nearest?.parameters ?? []));
}

const PLACES: Record<"yaml" | "plain", Place[]> = {
  yaml: [
    MENTION,
    [/\bcall: *$/, (names) => names.tools],
    [/\b(?:run|switch|meanwhile|completed): *$/, (names) => names.procedures],
    [/\bgoto: *$/, (names) => names.targets],
    [/\baudience: *$/, (names) => names.audiences],
    [/\bshow: *$/, (names) => names.components],
    [/\bcheckpoint: *$/, () => plain("customer", "approval", "both")],
    [/\bstarts: *$/, () => plain("intent", "first_message", "never")],
    [/(?:\brule:|\bfor_each:|\{\{)[^}]*$/, (names) => plain(...ruleFields(names))],
    [/\b(?:with|limit): *\{(?:[^{}]*, *)? *$/, parameters, ": "],
    [/^ *(?:- +)?$|\{ *$/, () => KEYS, ": "],
  ],
  plain: [
    MENTION,
    [/\b(?:run|switch to|GATE:) $/i, (names) => names.procedures],
    [/^[^`]*`[^`]*$/, (names) => plain(...ruleFields(names))],
    [/@\w+ \($/, (names, above) => [...parameters(names, above), ...plain("limit")], ": "],
  ],
};

const NEARBY = 600;

export function completion(source: CompletionSource) {
  return autocompletion({ override: [source], icons: false, interactionDelay: 0 });
}

export function namesSource(format: "yaml" | "plain", names: () => Names): CompletionSource {
  return ({ state, pos, explicit }: CompletionContext) => {
    const line = state.doc.lineAt(pos);
    const word = /(?:\w[\w.-]*)?$/.exec(state.sliceDoc(Math.max(line.from, pos - NEARBY), pos))?.[0] ?? "";
    const from = pos - word.length;
    const before = state.sliceDoc(Math.max(line.from, from - NEARBY), from);
    const [, list, after = ""] = PLACES[format].find(([pattern]) => pattern.test(before)) ?? [];
    if (!list || (!word && !explicit && !before.endsWith("@"))) return null;
    const found = list(names(), state.sliceDoc(Math.max(0, from - NEARBY), from));
    return { from, options: found.map(({ name, detail }) => ({ label: name, detail, apply: name + after })) };
  };
}
