import { replaceEqualDeep } from "@tanstack/react-query";
import type { Checked, Finding, MarginNote, Places } from "../api";
import { useDraft, useDraftState } from "../editor/draft";

interface Notes {
  findings: Finding[];
  margin: MarginNote[];
}

const NONE: Notes = { findings: [], margin: [] };
const ROOT = 0;

/** Each note goes to the smallest block around it. Places are left out, so that typing above a block changes nothing. */
function byBlock({ diagnostics, margin }: Checked, places: Places): Record<number, Notes> {
  const spans = Object.entries(places).sort(
    ([a, [aFrom, aTo]], [b, [bFrom, bTo]]) => aTo - aFrom - (bTo - bFrom) || +b - +a,
  );
  const notes: Record<number, Notes> = {};
  const at = (place: number) => {
    const id = Number(spans.find(([, [from, to]]) => from <= place && place <= to)?.[0] ?? ROOT);
    return (notes[id] ??= { findings: [], margin: [] });
  };
  diagnostics.forEach((finding) => at(finding.from).findings.push({ ...finding, from: 0, to: 0, line: 0 }));
  margin.forEach((note) => at(note.from).margin.push({ ...note, from: 0, line: 0 }));
  return notes;
}

const latest = new WeakMap<object, { at: object; notes: Record<number, Notes> }>();

export function useNotes(id: number): Notes {
  const draft = useDraft();
  return useDraftState(({ checked, checkedAt: at }) => {
    const known = latest.get(draft);
    if (known?.at !== at) latest.set(draft, { at, notes: replaceEqualDeep(known?.notes, byBlock(checked, at.places)) });
    return latest.get(draft)?.notes[id] ?? NONE;
  });
}
