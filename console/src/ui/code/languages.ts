import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { Decoration, MatchDecorator } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { decorating, hangingIndent } from "./hanging";

export type Language = "yaml" | "markdown" | "prompt";

const colours = syntaxHighlighting(
  HighlightStyle.define([
    { tag: tags.propertyName, class: "code-key" },
    { tag: tags.string, class: "code-string" },
    { tag: [tags.comment, tags.punctuation, tags.separator, tags.meta], class: "code-quiet" },
  ]),
);

function marking(regexp: RegExp, name: string): Extension {
  return decorating(new MatchDecorator({ regexp, decoration: Decoration.mark({ class: name }) }));
}

const mentions = marking(/(?<![\w@])@[A-Za-z_][\w-]*|\{\{[^{}]*\}\}/g, "code-mention");

export const LANGUAGES: Record<Language, Extension> = {
  yaml: [yaml(), colours, mentions, hangingIndent],
  markdown: [
    marking(/^#+ .*|^\s*\d+[.)]|^[A-Z][a-z]+:|\b(?:CHECKPOINT|GATE):|\b(?:If|Otherwise)\b(?=.*:)/g, "code-key"),
    marking(/`[^`]+`|\((?:limit|remember):[^)]*\)/g, "code-string"),
    marking(/<!--.*?-->/g, "code-quiet"),
    mentions,
  ],
  prompt: marking(/\{\{[^{}]*\}\}/g, "code-mention"),
};
