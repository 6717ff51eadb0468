// node pages.mjs CHROMIUM URL KEY PAGE... prints each page's median milliseconds, as a JSON list.

import { createRequire } from "node:module";

const { chromium } = createRequire(new URL("../../console/", import.meta.url))("@playwright/test");
const [executablePath, baseURL, key, ...paths] = process.argv.slice(2);
const REPEATS = 3;

/** Runs in the page. It is ready at the first frame after which it has content, and nothing is loading. */
function watch() {
  const send = window.fetch;
  let pending = 0;
  window.fetch = (...request) => (pending++, send(...request).finally(() => pending--));
  const isShown = () => !pending && document.querySelector("main *") && !document.querySelector(".loading");
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  window.ready = (async () => {
    for (let shown = 0; shown < 2; await frame()) shown = isShown() ? shown + 1 : 0;
    return performance.now();
  })();
}

const browser = await chromium.launch({ executablePath });
const page = await browser.newPage({ baseURL, viewport: { width: 1280, height: 800 } });
await page.addInitScript(watch);
await page.request.post("/v1/session", { data: { key }, failOnStatusCode: true });
const medians = [];
for (const path of paths) {
  const times = [];
  while (times.length < REPEATS) {
    await page.goto(`/console/${path}`);
    times.push(await page.evaluate(() => window.ready));
    const trouble = await page.getByRole("button", { name: "Try again" }).or(page.getByText("nothing at this")).count();
    if (trouble) throw new Error(`${path} did not load: ${await page.locator("main").innerText()}`);
  }
  medians.push(times.sort((a, b) => a - b)[REPEATS >> 1]);
}
console.log(JSON.stringify(medians));
await browser.close();
