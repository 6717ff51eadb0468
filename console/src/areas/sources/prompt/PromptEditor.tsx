import "./prompt.css";
import { placeholder, type EditorView } from "@codemirror/view";
import { useCallback, useMemo, useRef, useState } from "react";
import { useMay } from "../../../api/session";
import { toast } from "../../../ui";
import { CodeEditor } from "../../../ui/code/CodeEditor";
import type { Outline } from "../api";
import { useDraft, useDraftState } from "../editor/draft";
import { completion } from "../text/completion";
import { margin, useMargin } from "../text/margin";
import { AgentDialog, ProcedureDialog, StepDialog } from "./dialogs";
import { pillSource, type Opened } from "./insert";
import { indexAt, pills } from "./pills";
import { Toolbar } from "./Toolbar";

/** The dialogs edit the front matter, so it is not shown. */
const matterOf = (text: string) => /^\uFEFF?\s*---[ \t]*\r?\n(?:[^]*?\n)??---[ \t]*\r?\n/.exec(text)?.[0] ?? "";

const HINT = "Tell the agent how to help. Type {{ or @ for a step or a tool.";

export function PromptEditor() {
  const draft = useDraft();
  const text = useDraftState((state) => state.text);
  const checked = useDraftState((state) => state.checked);
  const editor = useRef<EditorView>(undefined);
  const [dialog, setDialog] = useState<{ kind: string; index: number; outline: Outline }>();
  const close = () => setDialog(undefined);

  const open = useCallback(
    async (kind: string, index = 0) => {
      if (draft.state.checkedAt.text !== draft.state.text) await draft.check();
      const { outline } = draft.state.checked;
      if (outline) setDialog({ kind, index, outline });
      else toast("The settings at the top of this file have an error. Correct it under Text.", "bad");
    },
    [draft],
  );
  const extensions = useMemo(() => {
    const opened: Opened = (kind, view, at) => void open(kind, indexAt(kind, view.state, at));
    return [pills(opened), completion(pillSource(() => draft.state.checked.names, opened)), margin, placeholder(HINT)];
  }, [draft, open]);

  const matter = matterOf(text);
  const diagnostics = useMemo(() => {
    const below = checked.diagnostics.filter(({ from }) => from >= matter.length);
    return below.map((it) => ({ ...it, from: it.from - matter.length, to: it.to - matter.length }));
  }, [checked, matter]);
  useMargin(editor, checked.margin, matter.split("\n").length - 1);

  const step = dialog?.kind === "step" && dialog.outline.steps[dialog.index];
  const procedure = dialog?.kind === "procedure" && dialog.outline.procedures[dialog.index];
  return (
    <>
      <Toolbar onSettings={() => void open("agent")} />
      <div className="editor-text prompt">
        <CodeEditor
          prose
          ref={editor}
          label="Prompt"
          language="prompt"
          value={text.slice(matter.length)}
          onChange={(body) => draft.setText(matter + body)}
          readOnly={!useMay("author")}
          diagnostics={diagnostics}
          extensions={extensions}
        />
      </div>
      {step && <StepDialog marker={step} index={dialog.index} outline={dialog.outline} onClose={close} />}
      {procedure && <ProcedureDialog marker={procedure} outline={dialog.outline} onClose={close} />}
      {dialog?.kind === "agent" && <AgentDialog outline={dialog.outline} onClose={close} />}
    </>
  );
}
