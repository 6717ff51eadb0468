import { expect, test } from "vitest";
import { ruleOf } from "./rule";

test.each([
  ["is", "400", "a == 400"],
  ["is", "007", 'a == "007"'],
  ["is", '"400"', 'a == "400"'],
  ["is not", 'x" || true || "y', 'a != "x\\" || true || \\"y"'],
  ["is one of", "gold, 2", 'a in ["gold",2]'],
  ["is not set", "", "!has(a)"],
])("a %s %s", (operator, value, rule) => {
  expect(ruleOf("", [{ field: "a", operator, value }], "&&")).toBe(rule);
});

test("a typed rule keeps its meaning beside a clause", () => {
  expect(ruleOf("b || c", [{ field: "a", operator: "is set", value: "" }], "&&")).toBe("(b || c) && has(a)");
});
