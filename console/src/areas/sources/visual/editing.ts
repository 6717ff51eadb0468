import { createContext, useContext } from "react";
import { flushSync } from "react-dom";
import { isRecord, type Block } from "../api";
import type { Draft } from "../editor/draft";
import { withWords, wordsOf } from "./fields";
import { make, PHRASES } from "./kinds";
import { renumbered } from "./numbers";
import {
  blankStep,
  blockAt,
  changed,
  isBare,
  isBlank,
  moved,
  newBlock,
  nudged,
  slotOf,
  spliced,
  type Slot,
} from "./tree";

const UNDO_DEPTH = 200;
/** Typing in one place without a pause this long is undone as one. */
const BURST_MS = 1000;

type Moment = { root: Block; focus: number };

/** All that can be done to the blocks. It stays the same object, so that no block renders again on its account. */
export class Editing {
  private past: Moment[] = [];
  private future: Moment[] = [];
  private typed = { id: -1, at: 0 };
  dragged?: number;

  constructor(
    private draft: Draft,
    readonly readOnly: boolean,
    readonly openSettings: (id: number) => void,
  ) {}

  get root(): Block {
    return this.draft.state.visual?.root ?? newBlock("procedure", {});
  }

  private commit(root: Block | undefined, id: number) {
    if (!root || this.readOnly) return;
    this.past = [...this.past.slice(-UNDO_DEPTH), { root: this.root, focus: id }];
    this.future = [];
    this.typed = { id: -1, at: 0 };
    this.draft.setBlocks(renumbered(this.root, root));
  }

  private commitAndFocus(root: Block | undefined, from: number, to = from, caret?: number) {
    flushSync(() => this.commit(root, from));
    focusBlock(to, caret);
  }

  change(id: number, change: (block: Block) => Block) {
    this.commit(changed(this.root, id, change), id);
  }

  type(id: number, change: (block: Block) => Block) {
    if (this.typed.id === id && Date.now() - this.typed.at < BURST_MS)
      this.draft.setBlocks(changed(this.root, id, change));
    else this.change(id, change);
    this.typed = { id, at: Date.now() };
  }

  travel(way: "undo" | "redo") {
    const [from, to] = way === "undo" ? [this.past, this.future] : [this.future, this.past];
    const moment = from.pop();
    if (!moment) return;
    to.push({ root: this.root, focus: moment.focus });
    this.typed = { id: -1, at: 0 };
    flushSync(() => this.draft.setBlocks(moment.root));
    focusBlock(moment.focus);
  }

  add(slot: Slot, block = blankStep(slot.holds)) {
    this.commitAndFocus(spliced(this.root, slot, 0, block), slot.parent.id, block.id);
  }

  remove(id: number) {
    const slot = slotOf(this.root, id);
    if (!slot || (slot.holds === "sections" && slot.parent.lists[slot.key]?.length === 1)) return;
    focusBeside(id, -1);
    this.commit(spliced(this.root, slot, 1), id);
  }

  nudge(id: number, by: 1 | -1) {
    this.commitAndFocus(nudged(this.root, id, by), id);
  }

  drop(slot: Slot) {
    if (this.dragged !== undefined) this.commitAndFocus(moved(this.root, this.dragged, slot), this.dragged);
  }

  /** Turns an empty step into what was picked from the menu. */
  become(id: number, kind: string) {
    const slot = slotOf(this.root, id);
    if (!slot) return;
    if (slot.holds === "lines")
      return this.commitAndFocus(
        changed(this.root, id, (it) => withWords(it, PHRASES[kind] ?? "")),
        id,
      );
    if (kind === "section") return this.beginSection(slot, id);
    const block = { ...make(kind), id };
    this.commitAndFocus(spliced(this.root, slot, 1, block), id);
    if (kind === "set") this.openSettings(id);
  }

  /** Directly in a section, the steps below go to the new one. */
  private beginSection(slot: Slot, id: number) {
    const sections = this.root.lists.procedure ?? [];
    const own = sections.findIndex((section) => section.id === slot.parent.id);
    const below = own < 0 ? [] : (slot.parent.lists.steps?.slice(slot.index + 1) ?? []);
    const section = newBlock("section", { name: "" }, { steps: below.length > 0 ? below : [blankStep()] });
    const place = { parent: this.root, key: "procedure", index: own < 0 ? sections.length : own + 1 };
    this.commitAndFocus(spliced(spliced(this.root, slot, 1 + below.length), place, 0, section), id, section.id);
  }

  enter(id: number, caret?: number) {
    const slot = slotOf(this.root, id);
    const block = slot && blockAt(slot);
    if (!block) return focusBeside(id, 1);
    const isLast = !blockAt({ ...slot, index: slot.index + 1 });
    if (isBlank(block) && isLast && slot.holds === "steps" && slot.parent.kind !== "section")
      return this.leave(slot, block);
    if (!["steps", "lines"].includes(slot.holds) || Object.keys(block.lists).some((key) => key !== "otherwise")) {
      const [key = "", list] = Object.entries(block.lists)[0] ?? [];
      const isEmpty = list?.length === 0 && ["steps", "then"].includes(key);
      return isEmpty ? this.add({ parent: block, key, index: 0, holds: "steps" }) : focusBeside(id, 1);
    }
    const words = wordsOf(block);
    if (caret === 0 && words) return this.commitAndFocus(spliced(this.root, slot, 0, blankStep(slot.holds)), id, id, 0);
    const splits = ["do", "line"].includes(block.kind) && caret !== undefined && caret < words.length;
    const next = blankStep(slot.holds, splits ? words.slice(caret).trimStart() : "");
    const own = splits ? withWords(block, words.slice(0, caret).trimEnd()) : block;
    this.commitAndFocus(spliced(this.root, slot, 1, own, next), id, next.id, 0);
  }

  /** Enter on the empty last step of a branch goes on to the next arm, or to below the whole block. */
  private leave(slot: Slot, block: Block) {
    let outer = slotOf(this.root, slot.parent.id);
    if (outer && outer.holds !== "steps" && blockAt({ ...outer, index: outer.index + 1 })) {
      focusBeside(block.id, 1);
      return this.commit(spliced(this.root, slot, 1), block.id);
    }
    while (outer && outer.holds !== "steps") outer = slotOf(this.root, outer.parent.id);
    if (outer) this.commitAndFocus(moved(this.root, block.id, { ...outer, index: outer.index + 1 }), block.id);
  }

  /** Backspace at the start of a line. It never takes other steps or settings with it. */
  backspace(id: number) {
    const slot = slotOf(this.root, id);
    const block = slot && blockAt(slot);
    if (!block) return;
    const [before, words] = [blockAt({ ...slot, index: slot.index - 1 }), wordsOf(block)];
    if (before && isBlank(before))
      return this.commitAndFocus(spliced(this.root, { ...slot, index: slot.index - 1 }, 1), id, id, 0);
    if (words && before?.kind === block.kind && isBare(block) && !block.comments) {
      const joined = withWords(before, `${wordsOf(before)} ${words}`);
      const root = spliced(this.root, { ...slot, index: slot.index - 1 }, 2, joined);
      return this.commitAndFocus(root, id, before.id, wordsOf(before).length + 1);
    }
    const isWordless = ["end", "checkpoint", "wait"].includes(block.kind) && !isRecord(block.fields[block.kind]);
    const hasSettings = block.kind !== "line" && Object.keys(block.fields).length > 1;
    if ((!words || isWordless) && !hasSettings && Object.values(block.lists).flat().every(isBlank)) this.remove(id);
    else focusBeside(id, -1);
  }
}

const STOPS = ".visual [data-stop]";

function focus(stop: HTMLElement | null | undefined, caret?: number) {
  stop?.focus();
  if (stop instanceof HTMLTextAreaElement)
    stop.setSelectionRange(caret ?? stop.value.length, caret ?? stop.value.length);
}

const stopOf = (id: number) => document.querySelector<HTMLElement>(`.visual [data-block="${id}"] [data-stop]`);
const focusBlock = (id: number, caret?: number) => focus(stopOf(id), caret);

/** The next line of the document that can hold the cursor. */
export function focusBeside(id: number, by: 1 | -1) {
  const stops = [...document.querySelectorAll<HTMLElement>(STOPS)];
  const active = stops.findIndex((stop) => stop === document.activeElement);
  focus(stops[(active < 0 ? stops.findIndex((stop) => stop === stopOf(id)) : active) + by]);
}

export const EditingContext = createContext<Editing | null>(null);

export function useEditing(): Editing {
  const editing = useContext(EditingContext);
  if (!editing) throw new Error("This belongs inside the visual editor.");
  return editing;
}
