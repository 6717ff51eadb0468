// Reading and changing what a block says, in whichever of its forms it was written.

import { asText, isRecord, withField, type Block, type Fields } from "../api";
import { kindOf } from "./kinds";

/** Kinds whose settings may stand inside their own key, as in `escalate: {team: desk}`. */
function innerOf({ kind, fields }: Block): Fields | undefined {
  const own = fields[kind];
  return ["say", "show", "escalate", "checkpoint", "wait"].includes(kind) && isRecord(own) ? own : undefined;
}

export const settingsOf = (block: Block): Fields => ({ ...block.fields, ...innerOf(block) });

/** Each setting stays where it was written. */
export function withSetting(block: Block, key: string, value: unknown): Block {
  const inner = innerOf(block);
  const isInner =
    inner &&
    key !== block.kind &&
    (key in inner || (block.kind === "escalate" && key !== "id" && !(key in block.fields)));
  const fields = isInner
    ? { ...block.fields, [block.kind]: withField(inner, key, value) }
    : withField(block.fields, key, value);
  return { ...block, fields };
}

function lineKey(block: Block): string {
  const { field } = kindOf(block);
  return field && (innerOf(block) || field in block.fields || !(block.kind in block.fields)) ? field : block.kind;
}

export function wordsOf(block: Block): string {
  const value = settingsOf(block)[lineKey(block)];
  return block.kind === "escalate" && value === true ? "" : asText(value);
}

export function withWords(block: Block, words: string): Block {
  const key = lineKey(block);
  const nothing = key === "escalate" ? true : key === "team" ? undefined : "";
  return withSetting(block, key, words || nothing);
}
