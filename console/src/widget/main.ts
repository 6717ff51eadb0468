// The chat widget's entry: it reads its script tag, and gives the page `window.Stepwell`.

import { card, type Renderer } from "./card";
import { Chat } from "./chat";
import { Frame } from "./frame";
import { labels } from "./labels";
import { claimsOf, forgetTicket, request, Visit, type Component, type Settings } from "./visit";

declare global {
  interface Window {
    Stepwell?: { renderComponent?: Renderer };
  }
}

const announce = (name: string) => window.dispatchEvent(new Event(`stepwell:${name}`));

/** A template leaves the attribute empty for a visitor who is not signed in. */
const given = (identity?: string) => identity?.trim() || undefined;

class Widget {
  private readonly frame: Frame;
  private chat: Chat;

  constructor(
    private readonly api: string,
    private readonly settings: Settings,
    { identity, theme }: DOMStringMap,
  ) {
    this.frame = new Frame(settings.name ?? labels.chat, theme);
    this.chat = this.begin(identity);
    // A browser allows few connections to one server, so a hidden tab gives its own up.
    document.addEventListener("visibilitychange", () => this.chat.stream[document.hidden ? "stop" : "start"]());
    window.addEventListener("online", () => this.chat.stream.start());
  }

  readonly controls = {
    open: () => this.frame.open(),
    close: () => this.frame.close(),
    identify: (identity?: string) => {
      const { visit, stream } = this.chat;
      if (claimsOf(given(identity)) !== claimsOf(visit.identity)) return this.switchTo(identity);
      // A fresh signature for the same customer leaves what they were writing in place.
      visit.identity = given(identity);
      stream.start();
    },
    reset: () => {
      forgetTicket(this.api);
      this.switchTo(this.chat.visit.identity);
    },
  };

  private switchTo(identity?: string) {
    this.chat.stream.end();
    this.chat = this.begin(identity);
  }

  private begin(identity?: string) {
    const chat = new Chat(new Visit(this.api, given(identity)), this.settings, {
      draw: (component) => this.draw(component),
      onReply: () => this.frame.markUnread(),
      onExpired: () => announce("expired"),
      restart: this.controls.reset,
    });
    this.frame.show(chat.view, chat.composer.input);
    this.frame.markUnread(false);
    if (!document.hidden) chat.stream.start();
    return chat;
  }

  private draw(component: Component) {
    try {
      const own = window.Stepwell?.renderComponent?.(component, (text) => this.chat.send(text));
      if (own) return this.frame.slot(own);
    } catch (error) {
      reportError(error);
    }
    return card(component);
  }
}

async function start(script: HTMLScriptElement) {
  const api = new URL("v1/widget", script.src).href;
  const settings = (await (await request(api)).json()) as Settings;
  if (!document.body) await new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
  if (document.querySelector("stepwell-chat")) return;
  Object.assign((window.Stepwell ??= {}), new Widget(api, settings, script.dataset).controls);
  announce("ready");
}

start(document.currentScript as HTMLScriptElement).catch((error: unknown) => {
  console.warn(`Stepwell: the chat did not start. Is ${location.origin} in channels.widget.origins?`, error);
});
