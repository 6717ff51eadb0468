import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { test as base, expect, expectAccessible, WIDGET_SECRET as SECRET } from "./support.js";

const REFUND = `name: Quick refund
starts: first_message
procedure:
  main:
    - {call: lookup_order, with: {order_id: "{{ customer.order }}"}}
    - {show: order-card, with: {title: Desk lamp, order_number: "{{ customer.order }}", tier: "{{ customer.tier }}"}}
    - do: Ask for a photo of the damage.
      done_when: {rule: "attachments.exists(file, file.type.startsWith('image/'))"}
    - checkpoint: customer
    - call: issue_refund
    - say: "Refunded, reference {{ results.issue_refund.reference }}."
`;

const SETTINGS = (origin) => `name: Lamp shop
models:
  agent: {provider: openai, model: mock, base_url: "\${BACKEND_URL}/v1"}
components:
  order-card: {description: An order., parameters: {title: string, order_number: string, tier: string}}
channels:
  widget: {origins: ["${origin}"], secret: "\${WIDGET_SECRET}", greeting: Hello! How can we help?}
`;

const OWN_CARD = `window.Stepwell = {
  renderComponent: ({ args }) => Object.assign(document.createElement("mark"), { textContent: "Our " + args.title }),
};`;

const encoded = (part) => Buffer.from(JSON.stringify(part)).toString("base64url");

function sign(claims) {
  const signed = `${encoded({ alg: "HS256", typ: "JWT" })}.${encoded({ ...claims, exp: Date.now() / 1000 + 600 })}`;
  return `${signed}.${createHmac("sha256", SECRET).update(signed).digest("base64url")}`;
}

const ANN = { sub: "ann", tier: "basic", order: "86" };
const BOB = { sub: "bob", tier: "gold", order: "450" };

const test = base.extend({
  /** A shop's page on another origin, whose policy allows nothing but the script and its requests. */
  site: async ({}, use) => {
    const site = { identity: () => sign(ANN), language: "en", own: "" };
    const server = createServer((request, response) => {
      if (request.url === "/own.js") return response.end(site.own);
      const policy = `default-src 'none'; script-src 'self' ${site.stepwell}; connect-src ${site.stepwell}`;
      response.setHeader("Content-Security-Policy", `${policy}; require-trusted-types-for 'script'`);
      response.end(`<!doctype html><html lang="${site.language}"><title>Lamps</title>
        <meta name="viewport" content="width=device-width"><main><h1>Lamps</h1></main><script src="/own.js"></script>
        <script src="${site.stepwell}/widget.js" async data-identity="${site.identity()}"></script>`);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    await use(Object.assign(site, { url: `http://127.0.0.1:${server.address().port}` }));
    server.close();
  },

  files: ({ site }, use) => use({ "stepwell.yaml": SETTINGS(site.url), "procedures/quick-refund.yaml": REFUND }),

  chat: async ({ page, site, stepwell }, use) => {
    site.stepwell = stepwell.url;
    const button = (name) => page.getByRole("button", { name, exact: true });
    const log = page.getByRole("log");
    const visit = async () => {
      await page.goto(site.url);
      await button("Chat").press("Enter");
    };
    const say = async (text) => {
      await page.getByRole("textbox").fill(text);
      await page.keyboard.press("Enter");
    };
    const reachQuestion = async () => {
      stepwell.answers.push({ say: "Sorry to hear that. Could you send a photo?" });
      await say("My lamp came <b>broken</b>");
      await expect(log).toContainText("Could you send a photo?");
      const buffer = await page.getByRole("dialog").screenshot();
      await page.locator("input[type=file]").setInputFiles({ name: "lamp.png", mimeType: "image/png", buffer });
      await expect(page.getByRole("img", { name: "lamp.png" })).toBeVisible();
      await button("Send").click();
      await expect(button("Yes")).toBeVisible();
    };
    const conversations = async () => (await stepwell.api("GET", "/v1/conversations")).items;
    await use({ button, log, visit, say, reachQuestion, conversations });
  },
});

test("the script is under 30 KB compressed", async ({ request }) => {
  const response = await request.get("/widget.js");
  expect(response.headers()["content-type"]).toContain("javascript");
  expect(gzipSync(await response.body()).length).toBeLessThan(30_000);
});

test("a refund with a photo, which a reload keeps and staff can see", async ({ page, chat, stepwell }) => {
  await chat.visit();
  await expect(page.getByRole("dialog")).toContainText("You are chatting with an AI assistant.");
  await chat.reachQuestion();
  await expectAccessible(page);
  await chat.button("Yes").click();
  await expect(chat.log).toContainText("Refunded, reference R-77.");
  expect(stepwell.refunds).toEqual([{ order_id: "86", amount: 86 }]);

  await chat.visit();
  await expect(chat.log).toContainText(/<b>broken<\/b>.*Desk lamp.*Order number86.*Refunded, reference R-77/s);
  await expect(chat.log.getByRole("img", { name: "lamp.png" })).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(chat.button("Chat")).toBeFocused();

  await page.goto(`/console/conversations/${(await chat.conversations())[0].id}`);
  await chat.button("Chat").click();
  await expect(page.getByRole("img", { name: "lamp.png" })).toHaveJSProperty("naturalWidth", 390);
});

test("a visitor can neither read a second conversation nor raise their tier", async ({
  page,
  chat,
  site,
  stepwell,
}) => {
  await stepwell.converse("bobs", BOB, "Bob's secret");
  await chat.visit();
  const sent = page.waitForRequest("**/v1/widget/messages");
  await chat.say("Ann's secret");
  await expect(chat.log).toContainText("Tierbasic");
  const token = (await sent).headers().authorization.split(" ")[1];
  const withClaims = (jwt, change) => {
    const [header, claims, signature] = jwt.split(".");
    return [header, encoded({ ...JSON.parse(Buffer.from(claims, "base64url")), ...change }), signature].join(".");
  };
  const attempt = (path, bearer) =>
    page.evaluate(
      ([address, headers]) =>
        fetch(address, { headers }).then(
          ({ status }) => status,
          () => "blocked",
        ),
      [stepwell.url + path, { Authorization: `Bearer ${bearer}` }],
    );
  expect(await attempt("/v1/widget/stream", token)).toBe(200);
  expect(await attempt("/v1/widget/stream", withClaims(token, { conversation: "bobs" }))).toBe(401);
  expect(await attempt("/v1/conversations/bobs", token)).toBe("blocked");

  site.identity = () => withClaims(sign(ANN), { tier: "gold" });
  await chat.visit();
  await chat.say("I am gold now");
  await expect(chat.button("Not sent. Try again")).toBeVisible();
  await expect(chat.log).not.toContainText("secret");
  expect(await chat.conversations()).toHaveLength(2);

  for (const identity of ["", sign(BOB)]) {
    site.identity = () => identity;
    await chat.visit();
    await chat.say("Who was here before?");
    await expect(chat.log).toContainText("Who was here before?");
    await expect(chat.log).not.toContainText("secret");
  }
  expect(await chat.conversations()).toHaveLength(4);
});

test.describe("on a phone, in the dark", () => {
  test.use({ viewport: { width: 390, height: 800 }, colorScheme: "dark" });

  test("later replies arrive, and a lost connection loses and doubles nothing", async ({
    page,
    chat,
    site,
    stepwell,
  }) => {
    site.identity = () => sign(BOB);
    await chat.visit();
    expect(await page.getByRole("dialog").boundingBox()).toEqual({ x: 0, y: 0, width: 390, height: 800 });
    await chat.reachQuestion();
    await chat.button("Yes").click();
    const approvals = async () => (await stepwell.api("GET", "/v1/approvals")).items;
    await expect.poll(approvals).toHaveLength(1);
    await chat.button("Close the chat").click();
    const [{ id, conversation }] = await approvals();
    await stepwell.api("POST", `/v1/approvals/${id}`, { decision: "approve" });
    await chat.button("Chat: New messages").click();
    await expect(chat.log).toContainText("Refunded, reference R-77.");

    // The stream is down, and the answer to a message that did arrive is lost.
    await page.route("**/v1/widget/stream", (route) => route.abort());
    await chat.visit();
    await expect(page.getByRole("status")).toHaveText("Connecting again…");
    await stepwell.api("POST", `/v1/conversations/${conversation}/staff`, { text: "Kim here. <i>Sorry!</i>" });
    await page.route("**/v1/widget/messages", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await chat.say("Thank you");
    const resent = page.waitForResponse("**/v1/widget/messages");
    await chat.button("Not sent. Try again").click();
    await resent;
    await page.unroute("**/v1/widget/stream");
    await expect(chat.log).toContainText("A person from our teamKim here. <i>Sorry!</i>YouThank you");
    await expect(page.getByText("Thank you")).toHaveCount(1);
    await expectAccessible(page);

    await stepwell.api("POST", `/v1/conversations/${conversation}/close`);
    await chat.button("Start a new one").click();
    await expect(chat.log).toHaveText("AI assistantHello! How can we help?");
  });
});

test("the page chooses the language, draws components and changes the customer", async ({ page, chat, site }) => {
  Object.assign(site, { language: "de-AT", own: OWN_CARD });
  await chat.visit();
  await expect(page.getByRole("dialog")).toContainText("Sie chatten mit einem KI-Assistenten.");
  await chat.say("Hallo");
  await expect(page.locator("mark")).toHaveText("Our Desk lamp");
  await expect(page.locator("mark")).toBeVisible();

  await page.getByRole("textbox").fill("Entwurf");
  await page.evaluate((identity) => window.Stepwell.identify(identity), sign(ANN));
  await expect(page.getByRole("textbox")).toHaveValue("Entwurf");
  await page.evaluate(() => window.Stepwell.identify());
  await expect(chat.log).not.toContainText("Hallo");
  await expect(page.locator("mark")).toHaveCount(0);
});
