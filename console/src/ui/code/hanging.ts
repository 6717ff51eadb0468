import { Decoration, MatchDecorator, ViewPlugin, type EditorView, type ViewUpdate } from "@codemirror/view";

export function decorating(matcher: MatchDecorator) {
  const plugin = (view: EditorView) => ({
    marks: matcher.createDeco(view),
    update(update: ViewUpdate) {
      this.marks = matcher.updateDeco(update, this.marks);
    },
  });
  return ViewPlugin.define(plugin, { decorations: ({ marks }) => marks });
}

const DEEPEST = 16;

/** A line that wraps goes on under its own text, so that the indentation stays readable. */
export const hangingIndent = decorating(
  new MatchDecorator({
    regexp: /^ +(?:- )?/g,
    decorate(add, from, _to, [indent]) {
      const width = Math.min(indent.length, DEEPEST);
      const style = `text-indent: -${width}ch; padding-left: calc(${width}ch + 6px)`;
      add(from, from, Decoration.line({ attributes: { style } }));
    },
  }),
);
