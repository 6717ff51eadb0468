import { replaceEqualDeep } from "@tanstack/react-query";
import { createContext, useContext, useSyncExternalStore } from "react";
import { saveSource } from "../../../api/sources";
import { ask, type AsBlocks, type Block, type Checked, type OpenDraft, type Places } from "../api";
import { withoutBlanks } from "../visual/tree";

const PAUSE_MS = 250;

interface State {
  saved: { text: string; version: number };
  text: string;
  /** Blocks, with the text that they were read from. Typing in the text discards them. */
  visual: { base: string; root: Block } | null;
  /** Why the text has no blocks. */
  reason: string | null;
  /** The blocks that `text` was last written from, and where they are in it. */
  written: { root: Block | null; places: Places };
  checked: Checked;
  /** What `checked` is about. */
  checkedAt: { text: string; places: Places };
  /** Why the latest edit could not be written or checked. */
  failure: string | null;
}

/** Drafts with unsaved work outlive their screen, so that going elsewhere in the console loses nothing. */
export const unsaved = new Map<string, Draft>();

addEventListener("beforeunload", (event) => {
  if (unsaved.size > 0) event.preventDefault();
});

/** One file while it is edited. The server turns its blocks into text and checks it, whenever typing pauses. */
export class Draft {
  state: State;
  private listeners = new Set<() => void>();
  private timer = 0;
  private checking = Promise.resolve();

  constructor(
    readonly path: string,
    opened: OpenDraft,
  ) {
    this.state = stateOf(opened);
  }

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  private set(change: Partial<State>) {
    this.state = { ...this.state, ...change };
    if (isUnsaved(this.state)) unsaved.set(this.path, this);
    else if (unsaved.get(this.path) === this) unsaved.delete(this.path);
    this.listeners.forEach((listener) => listener());
  }

  private edit(change: Partial<State>) {
    this.set(change);
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => void this.check(), PAUSE_MS);
  }

  setText = (text: string) => this.edit({ text, visual: null, reason: null });

  setBlocks(root: Block) {
    if (this.state.visual) this.edit({ visual: { ...this.state.visual, root } });
  }

  /** Drops all that is unsaved. */
  reset(opened: OpenDraft) {
    this.set(stateOf(opened));
  }

  /** The text with every edit so far. */
  async text(): Promise<string> {
    while (this.state.visual && isAhead(this.state)) {
      const { visual } = this.state;
      const body = { text: visual.base, blocks: withoutBlanks(visual.root) };
      const { text, places } = await ask<{ text: string; places: Places }>(this.path, "text", body);
      if (this.state.visual === visual) this.set({ text, written: { root: visual.root, places } });
    }
    return this.state.text;
  }

  /** One at a time, so that an old answer never replaces a newer one. */
  check(): Promise<void> {
    clearTimeout(this.timer);
    const run = async () => {
      const checkedAt = { text: await this.text(), places: this.state.written.places };
      const checked = await ask<Checked>(this.path, "check", { text: checkedAt.text });
      this.set({ checked: replaceEqualDeep(this.state.checked, checked), checkedAt, failure: null });
    };
    this.checking = this.checking.then(run).catch((error: Error) => this.set({ failure: error.message }));
    return this.checking;
  }

  async readBlocks() {
    const { text, visual, reason } = this.state;
    if (visual || reason) return;
    const read = await ask<AsBlocks>(this.path, "blocks", { text });
    if (this.state.text === text) this.edit(blocksOf(text, read));
  }

  /** Fails with 409 if `base` is no longer the latest version. */
  async save(base = this.state.saved.version) {
    const text = await this.text();
    const { version } = await saveSource(this.path, text, base);
    this.set({ saved: { text, version } });
  }
}

function blocksOf(base: string, { blocks: root, reason, places }: AsBlocks) {
  return { visual: root && { base, root }, reason, written: { root, places } };
}

function stateOf(opened: OpenDraft): State {
  const { text, version, checked, places } = opened;
  const checks = { checked, checkedAt: { text, places }, failure: null };
  return { saved: { text, version }, text, ...blocksOf(text, opened), ...checks };
}

const isAhead = ({ visual, written }: State) => visual !== null && visual.root !== written.root;
export const isUnsaved = (state: State) => isAhead(state) || state.text !== state.saved.text;

export const DraftContext = createContext<Draft | null>(null);

export function useDraft(): Draft {
  const draft = useContext(DraftContext);
  if (!draft) throw new Error("This belongs inside an editor.");
  return draft;
}

/** Renders again only when this part of the state changes. */
export function useDraftState<T>(select: (state: State) => T): T {
  const draft = useDraft();
  return useSyncExternalStore(draft.subscribe, () => select(draft.state));
}

export const useNames = () => useDraftState((state) => state.checked.names);
