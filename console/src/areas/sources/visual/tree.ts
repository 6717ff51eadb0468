// Changes to a tree of blocks. Whatever they do not touch stays the same object, and so is not rendered again.

import type { Block, Fields } from "../api";

/** What a list holds. */
export type Holds = "sections" | "steps" | "tools" | "arms" | "tool arms" | "lines";

export interface Slot {
  parent: Block;
  key: string;
  index: number;
  holds: Holds;
}

/** Above every id that the server gives. */
const FIRST_NEW_ID = 1e9;
let lastId = FIRST_NEW_ID;

export function newBlock(kind: string, fields: Fields, lists: Block["lists"] = {}): Block {
  return { id: ++lastId, kind, fields, lists };
}

export const blankStep = (holds: Holds = "steps", text = "") =>
  holds === "lines" ? newBlock("line", { text }) : newBlock("do", { do: text });

/** An instruction that is nothing but its words. */
export function isBare({ kind, fields, lists }: Block): boolean {
  return kind === "line" || (kind === "do" && Object.keys({ ...fields, ...lists }).length === 1);
}

export const isBlank = (block: Block) => isBare(block) && !(block.fields.do || block.fields.text);

/** `within` is what the list that has `parent` holds. */
export function holdsOf(parent: Block, key: string, within?: Holds): Holds {
  if (parent.kind === "procedure") return key === "procedure" ? "sections" : "lines";
  if (key === "decide") return "arms";
  if (key === "branch") return "tool arms";
  return key === "tools" || within === "tool arms" ? "tools" : "steps";
}

/** Every place where a block stands or could stand, from the top of the document to its end. */
export function slots(parent: Block, within?: Holds): Slot[] {
  return Object.entries(parent.lists).flatMap(([key, list]) => {
    const holds = holdsOf(parent, key, within);
    const inner = list.flatMap((block, index) => [{ parent, key, index, holds }, ...slots(block, holds)]);
    return [...inner, { parent, key, index: list.length, holds }];
  });
}

export const blockAt = ({ parent, key, index }: Slot) => parent.lists[key]?.[index];

export const slotOf = (root: Block, id: number) => slots(root).find((slot) => blockAt(slot)?.id === id);

export function changed(block: Block, id: number, change: (block: Block) => Block): Block {
  if (block.id === id) return change(block);
  for (const [key, list] of Object.entries(block.lists)) {
    for (const [index, inner] of list.entries()) {
      const next = changed(inner, id, change);
      if (next !== inner) return { ...block, lists: { ...block.lists, [key]: list.with(index, next) } };
    }
  }
  return block;
}

export function spliced(
  root: Block,
  { parent, key, index }: Omit<Slot, "holds">,
  gone: number,
  ...added: Block[]
): Block {
  return changed(root, parent.id, (block) => ({
    ...block,
    lists: { ...block.lists, [key]: (block.lists[key] ?? []).toSpliced(index, gone, ...added) },
  }));
}

/** Nothing if it does not belong there, or would end up inside itself. */
export function moved(root: Block, id: number, to: Slot): Block | undefined {
  const from = slotOf(root, id);
  const block = from && blockAt(from);
  if (!block || from.holds !== to.holds || slots(block).some(({ parent }) => parent.id === to.parent.id)) return;
  const isBelow = from.parent.id === to.parent.id && from.key === to.key && from.index < to.index;
  return spliced(spliced(root, from, 1), { ...to, index: to.index - Number(isBelow) }, 0, block);
}

/** One place up or down the document, which leads into branches and out of them. */
export function nudged(root: Block, id: number, by: 1 | -1): Block | undefined {
  const from = slotOf(root, id);
  const block = from && blockAt(from);
  if (!block) return;
  const rest = spliced(root, from, 1);
  const isHome = (slot: Slot) => slot.parent.id === from.parent.id && slot.key === from.key;
  const places = slots(rest).filter((slot) => (from.holds.endsWith("arms") ? isHome(slot) : slot.holds === from.holds));
  const to = places[places.findIndex((slot) => isHome(slot) && slot.index === from.index) + by];
  return to && spliced(rest, to, 0, block);
}

/** A new step that is still empty is like an empty line: it is not part of the procedure. */
export function withoutBlanks(block: Block): Block {
  const kept = (list: Block[]) => list.filter((it) => it.id < FIRST_NEW_ID || !isBlank(it)).map(withoutBlanks);
  return { ...block, lists: Object.fromEntries(Object.entries(block.lists).map(([key, list]) => [key, kept(list)])) };
}
