// Draws tags as pills. The text underneath stays the truth, and the server alone says what it means.

import { StateField, type EditorState } from "@codemirror/state";
import { Decoration, EditorView, WidgetType, type DecorationSet } from "@codemirror/view";
import type { Opened } from "./insert";

const TAG = /\{\{ *(?:([#/]) *(step|procedure)\b:?|(tool|component|agent|procedure) *:) *["“]?([^{}\n]*?)["”]? *\}\}/gi;

/** How many blocks of this kind open before `at`. */
export function indexAt(kind: string, { doc }: EditorState, at: number): number {
  return [...doc.sliceString(0, at).matchAll(TAG)].filter((tag) => tag[1] === "#" && tag[2]?.toLowerCase() === kind)
    .length;
}

class Pill extends WidgetType {
  constructor(
    readonly mark: string,
    readonly kind: string,
    readonly name: string,
    readonly opened: Opened,
  ) {
    super();
  }

  eq(other: Pill) {
    return this.mark === other.mark && this.kind === other.kind && this.name === other.name;
  }

  toDOM(view: EditorView) {
    const { mark, kind, name } = this;
    const pill = document.createElement(mark === "#" ? "button" : "span");
    const label = Object.assign(document.createElement("b"), { textContent: mark === "/" ? `End ${kind}` : kind });
    pill.className = `pill pill-${kind} ${mark ? "is-block" : ""}`;
    pill.append(label, mark === "/" ? "" : ` ${name}`);
    if (mark === "#")
      pill.onclick = () => this.opened(kind === "step" ? "step" : "procedure", view, view.posAtDOM(pill));
    return pill;
  }
}

export function pills(opened: Opened) {
  const draw = ({ doc }: EditorState) => {
    const pill = ({ 0: tag, 1: mark = "", 2: block, 3: kind, 4: name = "", index }: RegExpExecArray) => {
      const widget = new Pill(mark, (block ?? kind ?? "").toLowerCase(), name, opened);
      return Decoration.replace({ widget }).range(index, index + tag.length);
    };
    return Decoration.set(Array.from(doc.toString().matchAll(TAG), pill));
  };
  return StateField.define<DecorationSet>({
    create: draw,
    update: (old, { docChanged, state }) => (docChanged ? draw(state) : old),
    provide: (field) => [
      EditorView.decorations.from(field),
      EditorView.atomicRanges.of((view) => view.state.field(field)),
    ],
  });
}
