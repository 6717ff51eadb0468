import { RangeSet, StateEffect, StateField } from "@codemirror/state";
import { gutter, GutterMarker, type EditorView } from "@codemirror/view";
import { useEffect, type RefObject } from "react";
import type { MarginNote } from "../api";

// The outlines of the two icons that the legend shows.
const SHIELD = "M20 13c0 5-3.5 7.5-8 9-4.5-1.5-8-4-8-9V5c3 0 6-1.5 8-3 2 1.5 5 3 8 3zM9 12l2 2 4-4";
const SPARK = "M12 2l2.5 7.5L22 12l-7.5 2.5L12 22l-2.5-7.5L2 12l7.5-2.5z";

function icon(outline: string, look: string): Element {
  const make = (tag: string) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const [svg, path] = [make("svg"), make("path")];
  path.setAttribute("d", outline);
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", look);
  svg.append(path);
  return svg;
}

class Duties extends GutterMarker {
  constructor(readonly notes: MarginNote[]) {
    super();
  }

  toDOM() {
    const enforced = this.notes.flatMap((note) => note.enforced.map((line) => `Enforced in code: ${line}`));
    const left = this.notes.flatMap((note) => note.left_to_model.map((line) => `Left to the model: ${line}`));
    const mark = Object.assign(document.createElement("span"), {
      className: "margin",
      title: [...enforced, ...left].join("\n"),
    });
    if (enforced.length > 0) mark.append(icon(SHIELD, "margin-code"));
    if (left.length > 0) mark.append(icon(SPARK, "margin-model"));
    return mark;
  }
}

const replace = StateEffect.define<RangeSet<GutterMarker>>();
const marks = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.empty,
  update: (old, { effects, changes }) => effects.find((effect) => effect.is(replace))?.value ?? old.map(changes),
});

export const margin = [marks, gutter({ side: "after", markers: (view) => view.state.field(marks) })];

/** `linesAbove` of the file are not in the editor. */
export function useMargin(editor: RefObject<EditorView | undefined>, notes: MarginNote[], linesAbove = 0) {
  useEffect(() => {
    const doc = editor.current?.state.doc;
    if (!doc) return;
    const lines = [...new Set(notes.map(({ line }) => line))].filter(
      (line) => line > linesAbove && line - linesAbove <= doc.lines,
    );
    const mark = (line: number) =>
      new Duties(notes.filter((note) => note.line === line)).range(doc.line(line - linesAbove).from);
    editor.current?.dispatch({ effects: replace.of(RangeSet.of(lines.map(mark), true)) });
  }, [editor, notes, linesAbove]);
}
