// CodeMirror sees neither a byte order mark nor the CR of a CRLF. An edit must still leave them where they were.

const UNSEEN = /^\uFEFF|\r(?=\n)/g;

/** The text as the editor holds it. */
export function shown(text: string): string {
  return text.replace(UNSEEN, "").replaceAll("\r", "\n");
}

/** Translates places between a text and what the editor shows of it. */
export function places(text: string) {
  const unseen = Array.from(text.matchAll(UNSEEN), ({ index }) => index);
  return {
    toShown: (at: number) => at - unseen.filter((index) => index < at).length,
    toText: (at: number) =>
      at + unseen.filter((index, before) => index - before < at || text[index] === "\uFEFF").length,
  };
}

/** Makes the editor's changes, which are in order and by its own places, in the text. */
export function edited(text: string, changes: { from: number; to: number; insert: string }[]): string {
  const { toText } = places(text);
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  return changes.reduceRight(
    (result, { from, to, insert }) =>
      result.slice(0, toText(from)) + insert.replaceAll("\n", lineEnd) + result.slice(toText(to)),
    text,
  );
}

/** The one replacement that turns `before` into `after`. */
export function difference(before: string, after: string) {
  const shorter = Math.min(before.length, after.length);
  let from = 0;
  while (from < shorter && before[from] === after[from]) from++;
  let tail = 0;
  while (tail < shorter - from && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from, to: before.length - tail, insert: after.slice(from, after.length - tail) };
}
