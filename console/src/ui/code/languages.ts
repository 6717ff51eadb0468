import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { Decoration, MatchDecorator, ViewPlugin, type EditorView, type ViewUpdate } from "@codemirror/view";
import { tags } from "@lezer/highlight";

export type Language = "yaml" | "markdown" | "prompt";

const colours = syntaxHighlighting(
  HighlightStyle.define([
    { tag: tags.propertyName, class: "code-key" },
    { tag: tags.string, class: "code-string" },
    { tag: [tags.comment, tags.punctuation, tags.separator, tags.meta], class: "code-quiet" },
  ]),
);

function marking(regexp: RegExp, name: string): Extension {
  const matcher = new MatchDecorator({ regexp, decoration: Decoration.mark({ class: name }) });
  const plugin = (view: EditorView) => ({
    marks: matcher.createDeco(view),
    update(update: ViewUpdate) {
      this.marks = matcher.updateDeco(update, this.marks);
    },
  });
  return ViewPlugin.define(plugin, { decorations: ({ marks }) => marks });
}

const mentions = marking(/(?<![\w@])@[A-Za-z_][\w-]*|\{\{[^{}]*\}\}/g, "code-mention");

export const LANGUAGES: Record<Language, Extension> = {
  yaml: [yaml(), colours, mentions],
  markdown: [
    marking(/^#+ .*|^\s*\d+[.)]|^[A-Z][a-z]+:|\b(?:CHECKPOINT|GATE):|\b(?:If|Otherwise)\b(?=.*:)/g, "code-key"),
    marking(/`[^`]+`|\((?:limit|remember):[^)]*\)/g, "code-string"),
    marking(/<!--.*?-->/g, "code-quiet"),
    mentions,
  ],
  prompt: marking(/\{\{[^{}]*\}\}/g, "code-mention"),
};
