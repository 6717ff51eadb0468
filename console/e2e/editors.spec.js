import { expect, expectAccessible, test } from "./support.js";

const ODD = `\uFEFF# Why this exists.
name: Odd <i>one</i>
procedure:
  main:
    # <img src=x onerror=alert(1)>
    - 'Greet   them.'  # kindly
    - decide: [{if: they are cross, then: [{note: Cross.}]}]
    - {call: lookup_order, otherwise: {escalate: {team: desk}}}
    - prompt: Pick a way on.
      tools: [{name: wait_more, description: They need time., then: {wait: message}}]
    - goto: late
  late:
    - set: {late: true}
    - end`.replaceAll("\n", "\r\n");
const LONG = `procedure:\n${Array.from({ length: 200 }, (_, n) => `  - Step ${n}, find it with @lookup_order, and say so.\n`).join("")}`;

test.use({
  files: {
    "procedures/odd.yaml": ODD,
    "procedures/long.yaml": LONG,
    "procedures/plain.md": "Procedure: Plain\n\n1. Run odd.\n2. If they ask again:\n     go to step 1.\n",
    "agents/main.prompt": `---\nsteps:\n  gone: {attempts: 1}\n---\n{{#procedure pay}}\n{{#step Ask}}Ask.{{/step}}\n{{/procedure}}\nOr {{AGENT:sub}}.\n`,
    "agents/sub.prompt":
      "Follow {{PROCEDURE:pay}}.\n\nTo check an order:\n\n1. Ask for the number.\n2. Find it with {{TOOL:lookup_order}}.\n",
    "knowledge/hours.md": "# Opening hours\n\nNine to five.\n",
  },
});

const button = (scope, name) => scope.getByRole("button", { name, exact: true });
const open = (page, path) => page.goto(`/console/procedures/${encodeURIComponent(path)}`);
const source = (stepwell, path) => stepwell.api("GET", `/v1/sources/${encodeURIComponent(path)}`);

async function save(page, stepwell, path) {
  await page.keyboard.press("Control+s");
  await expect(page.getByText(/Saved as version/)).toBeVisible();
  return (await source(stepwell, path)).text;
}

test("switching editors and undoing change no byte, and an edit changes only its own", async ({ page, stepwell }) => {
  const path = "procedures/odd.yaml";
  await open(page, path);
  await expect(page.getByText("<img src=x onerror=alert(1)>")).toBeVisible();
  await expectAccessible(page);
  await page.getByLabel("Instruction", { exact: true }).press("Alt+ArrowDown");
  await page.keyboard.press("Control+z");
  await button(page, "Text").click();
  await expect(page.getByRole("textbox", { name: "Source text" })).toContainText("# kindly");
  await expectAccessible(page);
  expect(await save(page, stepwell, path)).toBe(ODD);

  await page.getByRole("textbox", { name: "Source text" }).press("Control+End");
  await page.keyboard.type("\n- call: nope");
  await expect(page.getByText("1 error")).toBeVisible();
  await page.keyboard.press("Control+Backspace");
  await page.keyboard.type("look");
  await page.getByRole("option", { name: /lookup_order/ }).click();
  await expect(page.getByText("Valid", { exact: true })).toBeVisible();
  await button(page, "Visual").click();
  await page.getByLabel("Go to", { exact: true }).fill("nowhere");
  await expect(page.locator(".block-goto")).toContainText("no section or step named nowhere");
  await page.getByLabel("Go to", { exact: true }).fill("main");
  expect(await save(page, stepwell, path)).toBe(
    `${ODD.replace("goto: late", "goto: main")}\r\n    - call: lookup_order`,
  );

  await page.locator(".block-do .block-grip").dragTo(page.locator(".block-note"), { targetPosition: { x: 80, y: 28 } });
  const nested =
    "then:\r\n            - {note: Cross.}\r\n            # <img src=x onerror=alert(1)>\r\n            - 'Greet   them.'  # kindly";
  expect(await save(page, stepwell, path)).toContain(nested);
});

test("a conflict and a detour lose nothing, and a rule becomes an audience", async ({ page, stepwell }) => {
  const path = "procedures/odd.yaml";
  await open(page, path);
  await button(page, "Sentence").click();
  await page.getByLabel("Decided by", { exact: true }).selectOption("rule");
  await page.getByLabel("Field", { exact: true }).fill("customer.tier");
  await page.getByLabel("Value", { exact: true }).fill("gold");
  await page.getByLabel("Audience name").fill("gold");
  await button(page, "Save as an audience").click();
  await expect(page.getByLabel("Audience", { exact: true })).toHaveValue("gold");
  await button(page, "Apply").click();
  await page.getByRole("link", { name: "All procedures" }).click();
  await expect(page.getByText("odd is not saved")).toBeVisible();
  await expectAccessible(page);
  await page.getByLabel("Search").fill("odd");
  await stepwell.api("PUT", "/v1/sources/procedures%2Fodd.yaml", { text: `${ODD} # theirs`, base: 1 });
  await page.getByRole("link", { name: /Odd/ }).click();
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toContainText("saved version 2");
  await expectAccessible(page);
  await button(page, "Save mine as the newest version").click();
  await expect(page.getByText("Saved as version 3")).toBeVisible();
  expect((await source(stepwell, path)).text).toBe(ODD.replace("they are cross", "{audience: gold}"));
});

test("a numbered list is renumbered, and follows a rename", async ({ page, stepwell }) => {
  await open(page, "procedures/plain.md");
  await page.getByLabel("Step", { exact: true }).first().press("Home");
  await page.keyboard.press("Enter");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.type("/checkpoint\n");
  await expectAccessible(page);
  await save(page, stepwell, "procedures/plain.md");
  await open(page, "procedures/odd.yaml");
  await button(page, "Rename").click();
  await page.getByLabel("Id", { exact: true }).fill("even");
  await button(page, "Save and rename").click();
  await expect(page).toHaveURL(/even\.yaml$/);
  expect((await source(stepwell, "procedures/plain.md")).text).toContain(
    "2. Run even.\n3. If they ask again:\n     go to step 2.",
  );
});

test("the prompt editor clears, renames, generates and copies", async ({ page, context, stepwell }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await open(page, "agents/main.prompt");
  await expect(page.getByText("1 to look at")).toBeVisible();
  await expectAccessible(page);
  await button(page, "Clear hidden steps").click();
  await expect(page.getByText("1 to look at")).toBeHidden();
  await page.getByRole("button", { name: "procedure pay" }).click();
  await page.getByLabel("Name", { exact: true }).fill("settle");
  await page.getByLabel("Description").fill("Settle up.");
  await button(page, "Apply").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await button(page, "sub").click();
  await expect(page.getByRole("textbox", { name: "Prompt" })).toContainText("Follow procedure settle");
  await button(page, "Generate steps").click();
  await expect(page.getByText("Added 2 steps.")).toBeVisible();
  await button(page, "Copy full prompt").click();
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toMatch(/Procedure settle: Settle up\.\s+\[Ask\] Ask\./);
  expect(await save(page, stepwell, "agents/sub.prompt")).toContain("{{#step");
});

test("blocks from the menu, with their settings, give a valid procedure", async ({ page, stepwell }) => {
  await page.goto("/console/procedures");
  await button(page, "New").click();
  await page.keyboard.type("Parts");
  await page.getByRole("radio", { name: /Collect and hand off/ }).check();
  await button(page, "Create").click();
  await expect(page.getByText("Valid", { exact: true })).toBeVisible();
  await button(page, "Instruction settings").click();
  await page.getByLabel("One of").first().fill("lost, late");
  await page.getByRole("switch", { name: /if it fails/ }).check();
  await expectAccessible(page);
  await button(page, "Apply").click();
  await page.getByLabel("Instruction", { exact: true }).nth(1).click();
  await page.keyboard.type("/end\n\n\n/run\nodd\n\n/wait\n\n/set\n");
  await button(page, "Add").click();
  await page.getByRole("dialog").getByLabel("Name").fill("sizes");
  await page.getByLabel("Value", { exact: true }).fill("{{ [1, 2] }}");
  await button(page, "Apply").click();
  await page.getByLabel("Note", { exact: true }).press("End");
  await page.keyboard.type("\n/for\nsizes\nMention it.\n\n/prompt\nChoose.\nonward\n/go\nla");
  await page.getByLabel("Escalate", { exact: true }).last().press("End");
  await page.keyboard.type("\n/section\nla\n/switch\nplain\n");
  await button(page, "Preview").click();
  await button(page, "Preview settings").click();
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  expect(await save(page, stepwell, "procedures/parts.yaml")).toContain(`
        summary: {type: string, enum: [lost, late]}
        email: {type: string, format: email}
      otherwise:
        - end
    - run: odd
    - wait: message
    - set: {sizes: "{{ [1, 2] }}"}
`);
  await expect(page.locator(".block-switch").getByRole("note")).toBeVisible();
  await expect(page.getByText("Valid", { exact: true })).toBeVisible();
  await expectAccessible(page);
});

test("a viewer reads both editors and can change nothing", async ({ page, stepwell }) => {
  const { key } = await stepwell.api("POST", "/v1/keys", { name: "viewer", scopes: ["read"] });
  await page.request.post("/v1/session", { data: { key }, headers: { "X-Stepwell-Console": "1" } });
  await open(page, "procedures/odd.yaml");
  await expect(page.getByLabel("Instruction", { exact: true })).not.toBeEditable();
  await expect(page.getByRole("button", { name: /^(Save|Publish|Preview|Add a step)$/ })).toHaveCount(0);
  await button(page, "Text").click();
  await expect(page.getByRole("textbox", { name: "Source text" })).toContainText("# kindly");
});

test("typing in a procedure of 200 steps touches no other step", async ({ page }) => {
  await open(page, "procedures/long.yaml");
  await page.getByLabel("Instruction", { exact: true }).nth(100).press("End");
  await page.evaluate(() => {
    const own = document.activeElement.closest(".block");
    Object.assign(window, { elsewhere: 0, times: [] });
    new MutationObserver(
      (changes) => (window.elsewhere += changes.filter(({ target }) => !own.contains(target)).length),
    ).observe(own.parentElement, { subtree: true, childList: true, attributes: true, characterData: true });
    // From the key to the end of the layout that follows it.
    let pressed = 0;
    addEventListener("keydown", () => (pressed = performance.now()), true);
    addEventListener("input", () => own.offsetHeight && window.times.push(performance.now() - pressed));
  });
  await page.keyboard.type(" Then thank them for waiting.".repeat(4), { delay: 30 });
  const { elsewhere, times } = await page.evaluate(() => ({ elsewhere: window.elsewhere, times: window.times }));
  const share = (part) => times.sort((a, b) => a - b)[Math.floor(times.length * part)].toFixed(1);
  console.log(`A key takes ${share(0.5)} ms at the median, and ${share(0.95)} ms at the 95th percentile.`);
  expect(elsewhere).toBe(0);
});
