import { expect, expectAccessible, test } from "./support.js";

test("staff stop the agent, and every page says so until it answers again", async ({ page, stepwell }) => {
  const banner = page.getByRole("status").filter({ hasText: "Everything goes to staff" });
  await page.goto("/console/settings");
  await page.getByRole("button", { name: "Send everything to staff" }).click();
  await page.getByRole("button", { name: "Stop the agent" }).click();
  await expect(banner).toBeVisible();
  await expectAccessible(page);
  expect((await stepwell.converse("a", { order: "40" }, "It came broken")).status).toBe("escalated");
  for (const name of ["Inbox", "Conversations", "Procedures", "Releases", "Monitoring", "People"]) {
    await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name }).click();
    await expect(page.getByRole("heading", { level: 1, name })).toBeVisible();
    await expect(banner).toBeVisible();
  }
  await banner.getByRole("button").click();
  await expect(banner).toHaveCount(0);
  await expect(page.getByRole("region", { name: "Audit log" })).toContainText("switched off sending everything");
  expect((await stepwell.converse("b", { order: "40" }, "It came broken")).status).toBe("awaiting_confirmation");
});

test("an admin erases a customer, and only after typing the word", async ({ page, stepwell }) => {
  for (const [id, customer] of Object.entries({ a: "ada", b: "ada", c: "bob" })) {
    await stepwell.converse(id, { id: customer, order: "40" }, "It came broken");
  }
  const stored = async () => (await stepwell.api("GET", "/v1/conversations")).items.map(({ id }) => id);
  await page.goto("/console/conversations");
  await page.getByRole("link", { name: /ada/ }).first().click();
  await page.getByRole("button", { name: "Erase" }).click();
  await page.getByLabel("Every conversation of the customer ada").check();
  await page.getByLabel("to confirm").fill("yes");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("Nothing was erased");
  await expectAccessible(page);
  expect(await stored()).toHaveLength(3);
  await page.getByLabel("to confirm").fill("erase");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Erased 2 conversations.")).toBeVisible();
  await expect(page.getByRole("link", { name: /bob/ })).toBeVisible();
  await expect(page.getByRole("link", { name: /ada/ })).toHaveCount(0);
  expect(await stored()).toEqual(["c"]);
});
