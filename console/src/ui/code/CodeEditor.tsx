import "./code.css";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Annotation, Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, type ViewUpdate } from "@codemirror/view";
import { useEffect, useEffectEvent, useImperativeHandle, useLayoutEffect, useRef, type Ref } from "react";
import { styleNonce } from "..";
import { difference, edited, places, shown } from "./bytes";
import { LANGUAGES, type Language } from "./languages";

/** Placed by `from` and `to`, in UTF-16 units of the value, or else by `line` and `column`, counted from 1. */
export interface CodeDiagnostic {
  severity: "error" | "warning";
  message: string;
  fix?: string | null;
  from?: number;
  to?: number;
  line?: number;
  column?: number;
}

interface Props {
  value: string;
  onChange?: (value: string) => void;
  language: Language;
  label: string;
  diagnostics?: CodeDiagnostic[];
  readOnly?: boolean;
  /** Set like a document: no line numbers, and the console's own font. */
  prose?: boolean;
  /** Keep it the same between renders. */
  extensions?: Extension;
  ref?: Ref<EditorView | undefined>;
}

const fromOutside = Annotation.define<boolean>();
const settings = new Compartment();

export function CodeEditor({ value, onChange, language, label, diagnostics, readOnly, prose, extensions, ref }: Props) {
  const holder = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const text = useRef(value);

  const changed = useEffectEvent(({ changes, docChanged, transactions }: ViewUpdate) => {
    if (!docChanged || transactions.some((transaction) => transaction.annotation(fromOutside))) return;
    const edits: Parameters<typeof edited>[1] = [];
    changes.iterChanges((from, to, _from, _to, insert) => edits.push({ from, to, insert: insert.toString() }));
    text.current = edited(text.current, edits);
    onChange?.(text.current);
  });

  useLayoutEffect(() => {
    const always = [
      EditorView.cspNonce.of(styleNonce),
      EditorView.lineWrapping,
      EditorView.updateListener.of((update) => changed(update)),
      history(),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      settings.of([]),
    ];
    const made = new EditorView({ doc: shown(text.current), extensions: always, parent: holder.current ?? undefined });
    view.current = made;
    return () => made.destroy();
  }, []);
  useImperativeHandle(ref, () => view.current, []);

  useLayoutEffect(() => {
    const chosen = [
      prose ? [] : lineNumbers(),
      extensions ?? [],
      LANGUAGES[language],
      EditorState.readOnly.of(readOnly ?? false),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
    ];
    view.current?.dispatch({ effects: settings.reconfigure(chosen) });
  }, [language, label, readOnly, prose, extensions]);

  useLayoutEffect(() => {
    if (value === text.current) return;
    const changes = difference(shown(text.current), shown(value));
    text.current = value;
    view.current?.dispatch({ changes, annotations: fromOutside.of(true) });
  }, [value]);

  useEffect(() => {
    const state = view.current?.state;
    if (!state) return;
    const placed = (diagnostics ?? []).map((diagnostic) => place(diagnostic, state, text.current));
    view.current?.dispatch(setDiagnostics(state, placed));
  }, [diagnostics]);

  return <div ref={holder} className={prose ? "code-editor prose" : "code-editor"} />;
}

function place({ severity, message, fix, from, to, line, column }: CodeDiagnostic, { doc }: EditorState, text: string) {
  const { toShown } = places(text);
  const row = doc.line(Math.min(line ?? 1, doc.lines));
  const start = from === undefined ? Math.min(row.from + (column ?? 1) - 1, row.to) : toShown(from);
  const end = from === undefined ? row.to : toShown(to ?? from);
  const within = (at: number) => Math.min(at, doc.length);
  return { severity, message: fix ? `${message} ${fix}` : message, from: within(start), to: within(end) };
}
