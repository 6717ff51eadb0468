// From an empty page to a refund, and back to an earlier version.

import { expect, expectAccessible, test } from "./support.js";

const button = (scope, name) => scope.getByRole("button", { name, exact: true });
const dialog = (page) => page.getByRole("dialog");

async function create(page, name, template) {
  await page.goto("/console/procedures");
  await button(page, "New").click();
  await page.getByLabel("Name", { exact: true }).fill(name);
  await page.getByRole("radio", { name: template }).check();
  await expectAccessible(page);
  await button(page, "Create").click();
  await expect(page.getByText("Saved as version 1")).toBeVisible();
}

/** Each line is typed, and ended with Enter. */
async function type(page, ...lines) {
  for (const line of lines) await page.keyboard.type(`${line}\n`);
}

async function chat(page, message) {
  await page.getByLabel("Message", { exact: true }).fill(message);
  await button(page, "Send").click();
}

async function publish(page, release, { opensNewWay = false } = {}) {
  await button(page, "Publish").click();
  if (opensNewWay) await page.getByRole("checkbox", { name: /I mean to give up/ }).check();
  await button(dialog(page), "Publish").click();
  await expect(page.getByText(`Release ${release} is live.`)).toBeVisible();
}

async function approveAndReadTrace(page, stepwell, id) {
  expect(stepwell.refunds).toEqual([]);
  await page.getByRole("link", { name: /Inbox/ }).click();
  await button(page, "Approve").click();
  await expect.poll(() => stepwell.refunds).toEqual([{ order_id: "450", amount: 450 }]);
  await page.goto(`/console/conversations/${id}`);
  await expect(page.getByRole("list", { name: "Trace" })).toContainText(/lookup_order.*approv.*issue_refund.*R-77/is);
}

async function compareAndRollBack(page, stepwell, path, edit) {
  await page.getByRole("link", { name: "History" }).click();
  await expect(page.getByRole("group", { name: `Differences in ${path}` })).toContainText(edit);
  await page.getByRole("button", { name: /Version 2/ }).click();
  await button(page, "Set live").click();
  await button(dialog(page), "Set live").click();
  await expect(page.getByText("Release 4 is live.")).toBeVisible();
  expect(await stepwell.api("GET", `/v1/sources/${encodeURIComponent(path)}`)).toMatchObject({ live: 2 });
}

test("a procedure is built with /, previewed, published, used, edited and rolled back", async ({ page, stepwell }) => {
  await create(page, "Broken item", "Blank procedure");
  await page.getByLabel("Trigger").fill("something arrived broken");
  await button(page, "Add a step").click();
  await type(page, "Ask for the order number and use @look", ".");
  await page.keyboard.type("/");
  await expectAccessible(page);
  await type(page, "cond");
  await button(page, "Sentence").click();
  await dialog(page).getByLabel("Decided by", { exact: true }).selectOption("rule");
  await dialog(page).getByLabel("Field", { exact: true }).fill("results.lookup_order.total");
  await dialog(page).getByLabel("Operator").selectOption("is more than");
  await dialog(page).getByLabel("Value", { exact: true }).fill("1000");
  await expectAccessible(page);
  await button(page, "Apply").click();
  await page.getByLabel("Condition", { exact: true }).press("Enter");
  await type(page, "/esc", "Finance", "", "", "", "/check", "", "/call", "issue", "", "/say");
  await page.keyboard.type("Done: {{ results.issue_refund.reference }}");
  await expect(page.getByRole("note", { name: /Enforced in code.*400/ })).toBeVisible();
  await expect(page.getByText("Valid", { exact: true })).toBeVisible();

  const lookUp = { start: "broken-item", confidence: 1, call: "lookup_order", args: { order_id: "450" } };
  stepwell.answers.push(lookUp);
  await button(page, "Preview").click();
  await chat(page, "Order 450 is <b>broken</b>");
  const preview = page.getByRole("complementary", { name: "Preview" });
  await expect(preview.getByRole("listitem").filter({ hasText: "Locked" })).toContainText("issue_refund");
  await expect(preview).toContainText("Order 450 is <b>broken</b>");
  await expectAccessible(page);
  await button(preview, "Yes").click();
  await button(preview, "Approve").click();
  await expect(preview).toContainText("Done: PREVIEW");

  await publish(page, 2, { opensNewWay: true });
  const path = "procedures/broken-item.yaml";
  expect((await stepwell.api("GET", `/v1/sources/${encodeURIComponent(path)}`)).text).toBe(`name: Broken item
trigger: something arrived broken
procedure:
  main:
    - Ask for the order number and use @lookup_order.
    - decide:
        - if: {rule: results.lookup_order.total > 1000}
          then:
            - escalate: Finance
        - else: []
    - checkpoint: customer
    - call: issue_refund
    - say: "Done: {{ results.issue_refund.reference }}"
`);
  stepwell.answers.push(lookUp);
  await stepwell.converse("flow", {}, "Order 450 is broken", "yes");
  await approveAndReadTrace(page, stepwell, "flow");

  await page.goto(`/console/procedures/${encodeURIComponent(path)}`);
  await page.getByLabel("Say", { exact: true }).fill("It is on its way.");
  await publish(page, 3);
  await compareAndRollBack(page, stepwell, path, "It is on its way.");
});

test("a checklist prompt goes the same way", async ({ page, stepwell }) => {
  await create(page, "main", /^Agent/);
  const prompt = page.getByRole("textbox", { name: "Prompt" });
  const pick = async (typed, option) => {
    await page.keyboard.type(typed);
    await page.getByRole("option", { name: option }).click();
  };
  await prompt.click();
  await type(page, "You handle refunds.");
  for (const [title, tool] of [
    ["Find the order", "lookup_order"],
    ["Pay it back", "issue_refund"],
  ]) {
    await pick("{{", /Procedure step/);
    await dialog(page).getByLabel("Title").fill(title);
    await button(page, "Apply").click();
    await expect(dialog(page)).toBeHidden();
    await pick("Use @", tool);
    await page.keyboard.press("End");
    await page.keyboard.press("Enter");
  }
  await expect(page.getByText("2 steps")).toBeVisible();
  await page.getByRole("button", { name: /Pay it back/ }).click();
  await expect(page.getByRole("switch", { name: "Irreversible" })).toBeChecked();
  await page.getByLabel("Attempts").fill("2");
  await expectAccessible(page);
  await button(page, "Apply").click();
  await expect(dialog(page)).toBeHidden();

  const preview = page.getByRole("complementary", { name: "Preview" });
  const refund = [{ call: "lookup_order", args: { order_id: "450" } }, { call: "issue_refund" }];
  stepwell.answers.push({ say: "Which order?" }, ...refund);
  await button(page, "Preview").click();
  await chat(page, "I want my money back");
  await expect(preview.getByRole("listitem")).toHaveText(["Open: Find the order", "Locked: Pay it back"]);
  await expectAccessible(page);
  await chat(page, "It is order 450");
  await button(preview, "Approve").click();
  await expect(preview.getByRole("listitem")).toHaveText(["Done: Find the order", "Done: Pay it back"]);
  await expect(preview).toContainText("Anything else?");

  await publish(page, 2, { opensNewWay: true });
  stepwell.answers.push(...refund);
  await stepwell.converse("agent", {}, "Refund order 450, please");
  await approveAndReadTrace(page, stepwell, "agent");

  await page.goto("/console/procedures/agents%2Fmain.prompt");
  await prompt.press("Control+End");
  await page.keyboard.type("Be brief.");
  await publish(page, 3);
  await compareAndRollBack(page, stepwell, "agents/main.prompt", "Be brief.");
});
