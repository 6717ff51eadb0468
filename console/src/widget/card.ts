import { element, linked } from "./dom";
import type { Component } from "./visit";

/** The host's own way to draw a component. Without a node, the default card is shown. */
export type Renderer = (component: Component, send: (text: string) => void) => Node | null | undefined;

const inWords = (name: string) => name.replace(/[-_]+/g, " ").replace(/^./, (first) => first.toUpperCase());

function written(value: unknown): string {
  if (Array.isArray(value)) return value.map(written).join("\n");
  if (typeof value !== "object" || value === null) return String(value ?? "");
  return Object.entries(value)
    .map(([name, field]) => `${inWords(name)}: ${written(field)}`)
    .join(", ");
}

/** It loads no picture: a model may have chosen the address. */
export function card({ name, args }: Component) {
  const { title, description, ...facts } = args;
  const rows = Object.entries(facts).flatMap(([key, value]) => [
    element("dt", {}, inWords(key)),
    element("dd", { dir: "auto" }, ...linked(written(value))),
  ]);
  return element(
    "div",
    { className: "card" },
    element("strong", { dir: "auto" }, written(title) || inWords(name)),
    written(description) && element("p", { dir: "auto" }, ...linked(written(description))),
    rows.length > 0 && element("dl", {}, ...rows),
  );
}
