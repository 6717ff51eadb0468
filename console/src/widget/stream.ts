// Following the conversation. EventSource cannot send a header, and the token must stay out of addresses.

import { Refused, type Update, type Visit } from "./visit";

/** The server sends a sign of life every 15 seconds. */
const LONGEST_SILENCE = 45_000;
const LONGEST_PAUSE = 15_000;

export class Stream {
  private connection?: AbortController;
  private timer?: number;
  private failures = 0;
  private isOver = false;

  constructor(
    private readonly visit: Visit,
    private readonly onUpdate: (update: Update) => void,
    private readonly onTrouble: (error: unknown) => void,
  ) {}

  /** Does nothing if it is connected, or if the visitor has no conversation yet. */
  start() {
    if (!this.connection && !this.isOver) void this.follow((this.connection = new AbortController()));
  }

  stop() {
    clearTimeout(this.timer);
    this.connection?.abort();
    this.connection = undefined;
  }

  end() {
    this.isOver = true;
    this.stop();
  }

  private async follow({ signal }: AbortController) {
    try {
      this.startAgainIn(LONGEST_SILENCE);
      const exists = await this.visit.resume();
      if (exists) await this.read(await this.visit.call("/stream", { signal }));
      else if (!signal.aborted) this.stop();
    } catch (error) {
      if (signal.aborted) return;
      this.stop();
      // One break is nothing to tell the customer: proxies cut long connections all the time.
      if (this.failures > 0 || error instanceof Refused) this.onTrouble(error);
      const pause = Math.min(500 * 2 ** this.failures++, LONGEST_PAUSE) * (1 + Math.random());
      this.startAgainIn(Math.max(pause, error instanceof Refused ? error.waitSeconds * 1000 : 0));
    }
  }

  private async read({ body }: Response) {
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    for (;;) {
      const chunk = (await reader?.read())?.value;
      if (chunk === undefined) throw new Error("The stream ended.");
      this.failures = 0;
      this.startAgainIn(LONGEST_SILENCE);
      const lines = (unfinished + chunk).split("\n");
      unfinished = lines.pop() ?? "";
      for (const line of lines) if (line.startsWith("data:")) this.onUpdate(JSON.parse(line.slice(5)) as Update);
    }
  }

  private startAgainIn(milliseconds: number) {
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => {
      this.stop();
      this.start();
    }, milliseconds);
  }
}
