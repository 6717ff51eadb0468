import { expect, expectAccessible, KEY, test } from "./support.js";

test.use({ signedIn: false });

const PASSWORD = "a long enough one";

test("the first admin needs the key, and then adds staff who see less", async ({ page }) => {
  await page.goto("/");
  await expect(page.getByRole("heading", { name: "Make the first admin" })).toBeVisible();
  await expectAccessible(page);
  await page.getByLabel("API key").fill("a guess");
  await page.getByLabel("Name").fill("lead");
  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("does not know that key");
  await page.getByLabel("API key").fill(KEY);
  await page.keyboard.press("Enter");

  await page.getByRole("link", { name: "People" }).click();
  await page.getByRole("button", { name: "Add a user" }).click();
  await page.getByLabel("Name", { exact: true }).fill("<b>night shift</b>");
  await page.getByLabel("Role", { exact: true }).selectOption("staff");
  await page.getByLabel("Password", { exact: true }).fill(PASSWORD);
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("region", { name: "Audit log" })).toContainText("lead added the user <b>night shift</b>");

  await page.getByRole("button", { name: "Make a key" }).click();
  await page.keyboard.type("Website\n");
  await expect(page.getByLabel("Key", { exact: true })).toHaveValue(/^sw_/);
  await page.keyboard.press("Escape");
  await expectAccessible(page);

  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByLabel("Name").fill("<b>night shift</b>");
  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("link", { name: "Inbox" })).toBeVisible();
  await expect(page.getByRole("link", { name: "People" })).toHaveCount(0);
});

test("a link with a key signs in and leaves no key in the address", async ({ page }) => {
  const response = await page.goto(`/console/people#key=${KEY}`);
  expect(response.headers()["content-security-policy"]).toContain("default-src 'none'; script-src 'self';");
  await expect(page.getByRole("heading", { name: "People" })).toBeVisible();
  expect(page.url()).not.toContain(KEY);
});
