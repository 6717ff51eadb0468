import { expect, expectAccessible, test } from "./support.js";

const REFUND = "/v1/sources/procedures%2Fquick-refund.yaml";
const MARKUP = "<img src=x onerror=alert(1)>";

async function edit(stepwell, old, replacement) {
  const { text, latest } = await stepwell.api("GET", REFUND);
  await stepwell.api("PUT", REFUND, { text: text.replace(old, replacement), base: latest, note: MARKUP });
}

test("a lost protection needs a tick, and a rollback brings it back", async ({ page, stepwell }) => {
  await stepwell.converse("before", { order: "80" }, "It came broken");
  await edit(stepwell, "{id: agree, checkpoint: customer}", `note: "${MARKUP}"`);
  await page.goto("/console/releases");
  await page.getByRole("button", { name: "Publish 1 draft" }).click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("region", { name: "Protections lost" })).toContainText("issue_refund");
  await expect(dialog.getByRole("link", { name: "before" })).toBeVisible();
  await expect(dialog.getByRole("button", { name: "Publish" })).toBeDisabled();
  await expectAccessible(page);
  await dialog.getByRole("checkbox").check();
  await dialog.getByLabel("Note").fill(MARKUP);
  await dialog.getByRole("button", { name: "Publish" }).click();
  await expect(page.getByRole("region", { name: "History" })).toContainText(`Release 2 · ${MARKUP}`);
  expect((await stepwell.converse("during", { order: "80" }, "It came broken")).status).toBe("active");
  await expectAccessible(page);

  await page.getByRole("button", { name: "Roll back to release 1" }).click();
  await dialog.getByRole("button", { name: "Roll back" }).click();
  await expect(page.getByRole("heading", { name: "Release 3 is live" })).toBeVisible();
  expect((await stepwell.converse("after", { order: "80" }, "It came broken")).status).toBe("awaiting_confirmation");
});

test("versions are compared, set live and restored, and errors stop a release", async ({ page, stepwell }) => {
  await edit(stepwell, "Refunded,", MARKUP);
  await edit(stepwell, "call: issue_refund", "call: isue_refund");
  await page.goto("/console/releases/history/procedures%2Fquick-refund.yaml");
  await page.getByLabel("Compare with").selectOption("2");
  await expect(page.locator("ins")).toHaveText(/isue_refund/);
  await page.getByRole("button", { name: "Set live" }).click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("Did you mean issue_refund?");
  await expect(dialog.getByRole("button", { name: "Set live" })).toBeDisabled();
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: /^Version 2/ }).click();
  await expect(page.locator("ins")).toContainText(MARKUP);
  await expectAccessible(page);
  await page.getByRole("button", { name: "Set live" }).click();
  await dialog.getByRole("button", { name: "Set live" }).click();
  await expect(page.getByRole("button", { name: /^Version 2 Live/ })).toBeVisible();
  await page.getByRole("button", { name: "Restore" }).click();
  await expect(page.getByRole("button", { name: /^Version 4/ })).toContainText("Restored version 2");
});

test("settings are drafts of their own entries, and a prompt returns to its default", async ({ page, stepwell }) => {
  const text = async () => (await stepwell.api("GET", "/v1/sources/stepwell.yaml")).text;
  const original = await text();
  const dialog = page.getByRole("dialog");
  await page.goto("/console/settings/models");
  const prompts = page.getByRole("region", { name: "Checker prompts" });
  await prompts.getByRole("textbox", { name: "Checklist prompt" }).fill("Be strict.\nQuote evidence.");
  await prompts.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("Not live yet")).toBeVisible();
  expect(await text()).toContain("checklist: |-\n        Be strict.\n");
  await expectAccessible(page);
  await prompts.getByRole("button", { name: "Use default prompt" }).click();
  await prompts.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("Not live yet")).toBeHidden();
  expect(await text()).toBe(original);

  await page.getByRole("button", { name: "Audiences" }).click();
  await page.getByRole("button", { name: "Add an audience" }).click();
  await dialog.getByLabel("Name").fill("plus");
  await dialog.getByLabel("Rule").fill("customer.plan ==");
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(dialog.getByRole("alert")).toBeVisible();
  await dialog.getByLabel("Rule").fill('customer.plan == "plus"');
  await dialog.getByRole("button", { name: "Save" }).click();
  await page.getByRole("button", { name: "Guidance", exact: true }).click();
  await page.getByRole("button", { name: "Add guidance" }).click();
  await dialog.getByLabel("Text").fill(MARKUP);
  await dialog.getByLabel("For").selectOption("plus");
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("region", { name: "Guidance" }).getByRole("listitem")).toContainText(MARKUP);
  await expectAccessible(page);
  await page.getByRole("button", { name: "General" }).click();
  await page.getByLabel("Currency").fill("EUR");
  await page.keyboard.press("Enter");
  await expect.poll(text).toContain("currency: EUR");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Publish" }).click();
  await dialog.getByRole("button", { name: "Publish" }).click();
  await expect(page.getByText("Not live yet")).toBeHidden();
  expect((await text()).startsWith(original)).toBe(true);
});

test("a tool that is switched off is not called, even after the customer's yes", async ({ page, stepwell }) => {
  await stepwell.converse("waiting", { order: "80" }, "It came broken");
  await page.goto("/console/settings/tools");
  await page.getByRole("switch", { name: "issue_refund" }).click();
  await expect(page.getByText("Off", { exact: true })).toBeVisible();
  await expectAccessible(page);
  await stepwell.api("POST", "/v1/conversations/waiting/messages", { text: "Yes" });
  expect(stepwell.refunds).toEqual([]);
});
