import { expect, test } from "vitest";
import { edited, places, shown } from "./bytes";

const TEXT = "\uFEFFab\r\ncd\nef\r\n";

test("an edit at any place keeps the mark and the other line ends", () => {
  for (let at = 0; at <= shown(TEXT).length; at++) {
    const result = edited(TEXT, [{ from: at, to: at, insert: "X\n" }]);
    expect(shown(result)).toBe(`${shown(TEXT).slice(0, at)}X\n${shown(TEXT).slice(at)}`);
    expect(result.replace("X\r\n", "")).toBe(TEXT);
    expect(places(TEXT).toShown(places(TEXT).toText(at))).toBe(at);
  }
});
