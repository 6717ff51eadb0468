import { expect, expectAccessible, test } from "./support.js";

const MARKUP = '<img src=x onerror="throw new Error()"> <b>broken</b>';

test("an approval arrives live, is approved by keyboard, and its trace can be found and read", async ({
  page,
  stepwell,
}) => {
  await page.goto("/console/inbox");
  await expect(page.getByText("Nothing is waiting")).toBeVisible();
  await stepwell.converse("mail:kim@example.com", { name: "<i>Kim</i>", order: "450" }, MARKUP, "yes");
  await expect(page.getByRole("link", { name: "Inbox 1 waiting" })).toBeVisible();
  await expect(page.getByRole("region", { name: "Approval issue_refund" })).toContainText("amount450");
  await expect(page.getByRole("log")).toContainText(MARKUP);
  await expectAccessible(page);
  await page.keyboard.press("a");
  expect(stepwell.refunds).toEqual([]);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("log")).toContainText("R-77");
  await expect(page.getByText("Nothing else is waiting.")).toBeVisible();
  expect(stepwell.refunds).toEqual([{ order_id: "450", amount: 450 }]);

  await stepwell.converse("other", { order: "80" }, "It leaks");
  await page.getByRole("link", { name: "Conversations" }).click();
  await expect(page.getByRole("link", { name: /It leaks/ })).toBeVisible();
  await page.keyboard.press("/");
  await page.keyboard.type("brok");
  await expect(page.getByRole("link", { name: /It leaks/ })).toHaveCount(0);
  await expectAccessible(page);
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export CSV" }).click();
  expect((await download).suggestedFilename()).toBe("conversations.csv");
  await page.getByRole("link", { name: /<i>Kim<\/i>/ }).click();
  await expect(page.getByRole("list", { name: "Trace" })).toContainText(MARKUP);
  await page.getByRole("button", { name: "Call issue_refund" }).click();
  await expect(page.locator(".story [aria-current=true]")).toContainText("Step pay");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Save as scenario" }).click();
  await page.getByLabel("File").fill("tests/kim.yaml");
  await expect(page.getByRole("dialog")).toContainText("approval: approve");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Save as a draft" }).click();
  await expect(page.getByText("Saved tests/kim.yaml as a draft.")).toBeVisible();
});

test.describe(() => {
  test.use({
    files: {
      "stepwell.yaml": `models:
  agent: {provider: openai, model: mock, base_url: "\${BACKEND_URL}/v1"}
prices:
  mock: {input: 1000, cached: 100, output: 5000}
`,
      "procedures/complaint.yaml": `name: Complaint
starts: first_message
audience: {rule: has(customer.upset)}
procedure:
  main:
    - {id: pass-on, escalate: {team: care, reason: They are upset.}}
`,
    },
  });

  test("staff take over and hand back, and monitoring counts it", async ({ page, stepwell }) => {
    await stepwell.converse("upset", { upset: true }, "This is the third time");
    await stepwell.converse("paid", { order: "80" }, "It leaks", "yes");
    await stepwell.converse("chat", {}, "Hello");
    await page.goto("/console/inbox");
    await expect(page.getByRole("region", { name: "Handoff" })).toContainText("They are upset.");
    await page.keyboard.press("r");
    await page.keyboard.type("I am sorry, Jo here.");
    await page.keyboard.press("Control+Enter");
    await expect(page.getByRole("button", { name: "With staff 1" })).toBeVisible();
    await stepwell.api("POST", "/v1/conversations/upset/messages", { text: "Thank you" });
    await expect(page.getByRole("region", { name: "Customer replied" })).toBeVisible();
    await page.getByRole("button", { name: "Hand back" }).click();
    await expect(page.getByText("Nothing here waits for staff.")).toBeVisible();

    await page.getByRole("link", { name: "Monitoring" }).click();
    await expect(page.locator(".watch-figures")).toContainText(/Runs2.*Completion rate50%.*Escalation rate50%/);
    const { models } = await stepwell.api("GET", "/v1/statistics/costs");
    expect(models[0].cost).toBeCloseTo(0.8 * models[0].calls);
    await expect(page.getByRole("region", { name: "Tokens and cost" })).toContainText(/mock agent.*USD.*Estimate/);
    await expectAccessible(page);
    await page.getByRole("link", { name: "1 escalated" }).click();
    await expect(page.locator(".talk-list a")).toHaveText([/This is the third time/]);
  });
});

test("a viewer sees an approval and cannot act on it", async ({ page, stepwell }) => {
  await stepwell.converse("large", { order: "450" }, "It leaks", "yes");
  const user = { name: "viewer", password: "a long enough one" };
  await stepwell.api("POST", "/v1/users", { ...user, role: "viewer" });
  await page.request.post("/v1/session", { data: user });
  await page.goto("/console/inbox");
  await expect(page.getByRole("region", { name: "Approval issue_refund" })).toBeVisible();
  await expect(page.getByRole("button", { name: /^(Approve|Reject|Close|Take over and send)$/ })).toHaveCount(0);
});
