import { send, url } from "../../api/client";

export type Fields = Record<string, unknown>;

export interface Block {
  id: number;
  kind: string;
  fields: Fields;
  lists: Record<string, Block[]>;
  comments?: string[];
}

/** Where each block is in the text, by its id. */
export type Places = Record<number, [number, number]>;

export interface Finding {
  severity: "error" | "warning";
  from: number;
  to: number;
  line: number;
  message: string;
  fix: string | null;
}

export interface MarginNote {
  from: number;
  line: number;
  enforced: string[];
  left_to_model: string[];
}

export interface Name {
  name: string;
  detail: string;
  parameters?: string[];
  writes?: boolean;
}

export type Names = Record<
  "tools" | "procedures" | "checklists" | "agents" | "audiences" | "variables" | "components" | "targets",
  Name[]
>;

export interface Marker {
  name: string;
  id: string;
  tools: string[];
}

export interface Outline {
  agent: Fields;
  steps: Marker[];
  procedures: Marker[];
  step_settings: Record<string, Fields | null>;
  procedure_settings: Record<string, Fields | null>;
  hidden: string[];
}

export interface Checked {
  diagnostics: Finding[];
  broken: string[];
  margin: MarginNote[];
  names: Names;
  outline: Outline | null;
  shared: string[];
  full_prompt: string | null;
}

export interface AsBlocks {
  blocks: Block | null;
  reason: string | null;
  places: Places;
}

export interface OpenDraft extends AsBlocks {
  text: string;
  version: number;
  checked: Checked;
}

export const draftPath = (path: string) => url`/v1/drafts/${path}`;
export const editorOf = (path: string) => url`/procedures/${path}`;
export const idOf = (path: string) => path.replace(/^.*\/|\.[^.]*$/g, "");

export function ask<T>(path: string, action: string, body: unknown) {
  return send<T>("POST", `${draftPath(path)}/${action}`, body);
}

export type Format = "yaml" | "plain" | "prompt" | "article";

export function formatOf(path: string): Format {
  if (path.startsWith("knowledge/")) return "article";
  if (path.startsWith("agents/")) return "prompt";
  return /\.ya?ml$/i.test(path) ? "yaml" : "plain";
}

export function isRecord(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A value as an input shows it. */
export function asText(value: unknown): string {
  if (value === undefined || value === null) return "";
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** Without the key, if the value is undefined. */
export function withField(fields: Fields, key: string, value: unknown): Fields {
  return Object.fromEntries(Object.entries({ ...fields, [key]: value }).filter(([, it]) => it !== undefined));
}
