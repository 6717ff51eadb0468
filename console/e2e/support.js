// Each test gets the real binary on a project of its own, with a shop and a model on this machine.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { test as base, expect } from "@playwright/test";
import axe from "axe-core";

export { expect };
export const KEY = "a-key-for-tests";
export const WIDGET_SECRET = "a secret for tests, long enough to sign with";

const BINARY = process.env.STEPWELL_BIN ?? resolve(import.meta.dirname, "../../target/debug/stepwell");

const PROJECT = {
  "stepwell.yaml": `name: Test shop
models:
  agent: {provider: openai, model: mock, base_url: "\${BACKEND_URL}/v1"}
`,
  "tools.yaml": `lookup_order:
  description: Find an order.
  parameters: {order_id: {type: string}}
  http: {method: GET, url: "\${BACKEND_URL}/orders"}
issue_refund:
  description: Refund an order.
  parameters: {order_id: {type: string}, amount: {type: number}}
  http: {method: POST, url: "\${BACKEND_URL}/refunds"}
  idempotent: true
  with: {order_id: "{{ results.lookup_order.id }}", amount: "{{ results.lookup_order.total }}"}
  limit: {amount: {max: 400, above: approval}}
`,
  // It needs no model, and starts for a customer who has an \`order\`.
  "procedures/quick-refund.yaml": `name: Quick refund
starts: first_message
audience: {rule: has(customer.order)}
procedure:
  main:
    - {id: find, call: lookup_order, with: {order_id: "{{ customer.order }}"}}
    - {id: agree, checkpoint: customer}
    - {id: pay, call: issue_refund}
    - say: "Refunded, reference {{ results.issue_refund.reference }}."
`,
};

/** An order's total is its number. The model gives the queued `answers` in order, and the checker always says yes. */
async function startBackend() {
  const backend = { refunds: [], answers: [] };
  const complete = ({ response_format }) => {
    const questions = Object.keys(response_format?.json_schema?.schema.properties ?? {}).filter((key) =>
      /^q\d+$/.test(key),
    );
    const isChecker = questions.length > 0 || response_format?.json_schema?.schema.properties.correction;
    const verdicts = Object.fromEntries(questions.map((key) => [key, { evidence: "It is so.", holds: true }]));
    const answer = isChecker ? verdicts : (backend.answers.shift() ?? { say: "Anything else?" });
    const choices = [{ message: { content: JSON.stringify(answer) }, finish_reason: "stop" }];
    return { choices, usage: { prompt_tokens: 600, completion_tokens: 40 } };
  };
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    const body = JSON.parse((await text(request)) || "{}");
    const routes = {
      "/orders": () => ({ id: searchParams.get("order_id"), total: Number(searchParams.get("order_id")) }),
      "/refunds": () => ({ reference: `R-${76 + backend.refunds.push(body)}` }),
      "/v1/chat/completions": () => complete(body),
    };
    response.writeHead(routes[pathname] ? 200 : 404, { "Content-Type": "application/json" });
    response.end(JSON.stringify(routes[pathname]?.() ?? {}));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(backend, { url: `http://127.0.0.1:${server.address().port}`, stop: () => server.close() });
}

async function startServer(folder, backend) {
  const { PATH, STEPWELL_CONSOLE_DIR } = process.env;
  const env = { PATH, STEPWELL_CONSOLE_DIR, STEPWELL_API_KEY: KEY, WIDGET_SECRET, BACKEND_URL: backend.url };
  const child = spawn(BINARY, ["serve", folder, "--listen", "127.0.0.1:0"], { env });
  const errors = text(child.stderr);
  for await (const line of createInterface(child.stdout)) {
    if (line.startsWith("Listening on ")) return { child, url: line.split(" ")[2] };
  }
  throw new Error(`The server did not start: ${await errors}`);
}

export const test = base.extend({
  /** Files to add to the project, or to replace in it: `test.use({ files })`. */
  files: [{}, { option: true }],

  stepwell: async ({ files }, use) => {
    const folder = await mkdtemp(join(tmpdir(), "stepwell-e2e-"));
    for (const [path, content] of Object.entries({ ...PROJECT, ...files })) {
      await mkdir(dirname(join(folder, path)), { recursive: true });
      await writeFile(join(folder, path), content);
    }
    const backend = await startBackend();
    const { child, url } = await startServer(folder, backend);
    const api = async (method, path, body) => {
      const headers = { Authorization: `Bearer ${KEY}` };
      const response = await fetch(url + path, { method, headers, body: JSON.stringify(body) });
      expect(response.ok, `${method} ${path}: ${await response.clone().text()}`).toBe(true);
      return response.status === 204 ? null : response.json();
    };
    /** Opens a conversation, and gives the answer to the last message. */
    const converse = async (id, customer, ...messages) => {
      let answer = await api("POST", "/v1/conversations", { id, customer });
      for (const text of messages) answer = await api("POST", `/v1/conversations/${id}/messages`, { text });
      return answer;
    };
    await use({ url, api, converse, refunds: backend.refunds, answers: backend.answers });
    child.kill("SIGKILL");
    backend.stop();
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  },

  baseURL: ({ stepwell }, use) => use(stepwell.url),

  signedIn: [true, { option: true }],

  /** An uncaught error or a breach of the content policy fails the test. */
  page: async ({ page, signedIn }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()));
    if (signedIn) await page.request.post("/v1/session", { data: { key: KEY } });
    await use(page);
    expect(faults).toEqual([]);
  },
});

export async function expectAccessible(page) {
  await page.evaluate(() =>
    Promise.allSettled(
      document
        .getAnimations()
        .filter((it) => it.effect.getTiming().iterations < Infinity)
        .map((it) => it.finished),
    ),
  );
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => axe.run());
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.target).join(", ")}`)).toEqual([]);
}
