// One conversation: what is sent, what arrives, and what the customer is told when either fails.

import { badFile, Composer } from "./composer";
import { element } from "./dom";
import { preview } from "./files";
import { labels } from "./labels";
import { Log } from "./log";
import { Stream } from "./stream";
import { statusOf, type Attached, type Component, type Line, type Settings, type Update, type Visit } from "./visit";

const LONGEST_SEND = 20_000;
const LONGEST_UPLOAD = 180_000;

export interface Host {
  draw(component: Component): Node;
  /** The agent or staff have written since the page was loaded. */
  onReply(): void;
  onExpired(): void;
  restart(): void;
}

interface Outgoing {
  id: string;
  text: string;
  seen: number;
  files: File[];
  /** The ids of those files that have arrived, so that a second try does not send them again. */
  attachments: string[];
  view: HTMLElement;
}

export class Chat {
  readonly composer: Composer;
  readonly stream: Stream;
  readonly view: HTMLElement;
  private readonly log = new Log();
  private readonly notice = element("p", { className: "notice", role: "status" });
  private readonly outgoing = new Map<string, Outgoing>();
  private readonly uploaded = new Map<string, Blob>();
  private queue = Promise.resolve();
  private seen = 0;
  private next: Node[] = [];
  private isCutOff = false;

  constructor(
    readonly visit: Visit,
    private readonly settings: Settings,
    private readonly host: Host,
  ) {
    this.composer = new Composer(settings, this.send, this.tell);
    this.stream = new Stream(visit, this.update, this.cutOff);
    this.view = element("div", { className: "chat" }, this.log.view, this.notice, this.composer.view);
    if (settings.greeting) this.log.add("agent", settings.greeting, []);
  }

  readonly send = (text: string, files: File[] = []) => {
    // Unlike randomUUID, this also exists on a page without HTTPS.
    const id = crypto.getRandomValues(new Uint32Array(3)).join("-");
    const previews = files.map((file) => preview(file, () => Promise.resolve(file)));
    const message = { id, text, files, seen: this.seen, attachments: [], view: this.log.addUnsent(text, previews) };
    this.outgoing.set(id, message);
    this.log.showAfter();
    this.enqueue(message);
  };

  /** One at a time, so that messages arrive in the order they were written. */
  private enqueue(message: Outgoing) {
    if (!this.isCutOff) this.tell("");
    this.queue = this.queue.then(() => this.deliver(message)).catch((error: unknown) => this.fail(message, error));
  }

  private async deliver({ id, text, seen, files, attachments }: Outgoing) {
    const post = (path: string, body: BodyInit, patience: number) =>
      this.visit.call(path, { method: "POST", body, signal: AbortSignal.timeout(patience) });
    await this.visit.begin();
    this.stream.start();
    for (const file of files.slice(attachments.length)) {
      const response = await post(`/attachments?${new URLSearchParams({ name: file.name })}`, file, LONGEST_UPLOAD);
      const attached = (await response.json()) as Attached;
      attachments.push(attached.id);
      this.uploaded.set(attached.id, file);
    }
    await post("/messages", JSON.stringify({ id, text, seen, attachments }), LONGEST_SEND);
  }

  private fail(message: Outgoing, error: unknown) {
    // The stream has shown that it arrived after all.
    if (!this.outgoing.has(message.id)) return;
    const cause = this.explain(error);
    if (cause) this.tell(cause);
    if ([409, 413, 415].includes(statusOf(error))) {
      this.settle(message.id);
      this.composer.restore(message.text);
      this.log.showAfter(...this.next);
      return;
    }
    const retry = this.button(labels.retry, "retry", () => {
      retry.remove();
      this.enqueue(message);
    });
    const alert = element("div", { role: "alert" }, retry);
    message.view.querySelector("[role=alert]")?.remove();
    message.view.append(alert);
  }

  private explain(error: unknown) {
    const status = statusOf(error);
    if (status > 0) console.warn(`Stepwell: ${(error as Error).message}`);
    if (status === 401) this.host.onExpired();
    const { expired, manyFiles, tooFast } = labels;
    const file = badFile(this.settings);
    return { 401: expired, 409: manyFiles, 410: expired, 413: file, 415: file, 429: tooFast }[status];
  }

  private readonly tell = (notice: string) => {
    if (this.notice.textContent !== notice) this.notice.textContent = notice;
  };

  private settle(id = "") {
    this.outgoing.get(id)?.view.remove();
    this.outgoing.delete(id);
  }

  private readonly update = (update: Update) => {
    // Each connection begins with the whole history.
    const news = update.messages.filter((line) => line.seq > this.seen);
    news.forEach((line) => this.show(line));
    if (this.seen > 0 && news.some((line) => line.from !== "customer")) this.host.onReply();
    this.seen = update.seq;
    if (this.isCutOff) this.tell("");
    this.isCutOff = false;
    this.next = this.whatFollows(update);
    this.log.showAfter(...this.next);
  };

  private readonly cutOff = (error: unknown) => {
    this.isCutOff = true;
    this.tell(this.explain(error) ?? labels.offline);
  };

  private whatFollows({ typing, closed, choices }: Update) {
    if (typing) return [dots()];
    if (closed) return [element("p", {}, labels.ended), this.button(labels.restart, "choice", this.host.restart)];
    return choices.map((choice) => this.button(choice, "choice", () => this.send(choice)));
  }

  private show({ id, at, from, text, component, attachments }: Line) {
    const load = async (file: string) =>
      this.uploaded.get(file) ?? (await this.visit.call(`/attachments/${encodeURIComponent(file)}`)).blob();
    const extras: Node[] = attachments.map((file) => preview(file, () => load(file.id)));
    if (component) extras.push(this.host.draw(component));
    this.settle(id);
    this.log.add(from, text, extras, at);
  }

  /** These vanish when pressed, so the focus moves on: to the messages, since the text box would raise a phone's keyboard. */
  private button(label: string, className: string, act: () => void) {
    const onclick = () => {
      (matchMedia("(pointer: coarse)").matches ? this.log.view : this.composer.input).focus();
      act();
    };
    return element("button", { type: "button", className, onclick }, label);
  }
}

function dots() {
  const dot = () => element("i");
  return element("div", { className: "typing", role: "img", ariaLabel: labels.typing }, dot(), dot(), dot());
}
