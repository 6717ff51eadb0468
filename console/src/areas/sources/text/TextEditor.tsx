import type { EditorView } from "@codemirror/view";
import { useMemo, useRef } from "react";
import { useMay } from "../../../api/session";
import { CodeEditor } from "../../../ui/code/CodeEditor";
import { formatOf } from "../api";
import { useDraft, useDraftState } from "../editor/draft";
import { pillSource } from "../prompt/insert";
import { completion, namesSource } from "./completion";
import { margin, useMargin } from "./margin";

export function languageOf(path: string) {
  const format = formatOf(path);
  return format === "yaml" || format === "prompt" ? format : "markdown";
}

export function TextEditor() {
  const draft = useDraft();
  const checked = useDraftState((state) => state.checked);
  const editor = useRef<EditorView>(undefined);
  const extensions = useMemo(() => {
    const [format, names] = [formatOf(draft.path), () => draft.state.checked.names];
    if (format === "article") return [];
    return [margin, completion(format === "prompt" ? pillSource(names) : namesSource(format, names))];
  }, [draft]);
  useMargin(editor, checked.margin);
  return (
    <div className="editor-text">
      <CodeEditor
        ref={editor}
        label="Source text"
        language={languageOf(draft.path)}
        value={useDraftState((state) => state.text)}
        onChange={draft.setText}
        readOnly={!useMay("author")}
        diagnostics={checked.diagnostics}
        extensions={extensions}
      />
    </div>
  );
}
