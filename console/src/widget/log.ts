// The messages on the screen.

import { element, linked } from "./dom";
import { labels, language } from "./labels";
import type { Line } from "./visit";

const NEAR_THE_END = 60;

export class Log {
  private readonly lines = element("div", { className: "lines", role: "log", ariaLabel: labels.chat });
  private readonly unsent = element("div", { className: "lines unsent" });
  private readonly after = element("div", { className: "after" });
  readonly view = element("div", { className: "scroller", tabIndex: 0, role: "group", ariaLabel: labels.chat });
  private follows = true;

  constructor() {
    const content = element("div", { className: "content" }, this.lines, this.unsent, this.after);
    const { view } = this;
    let top = 0;
    view.append(content);
    view.onscroll = () => {
      const atEnd = view.scrollHeight - view.scrollTop - view.clientHeight < NEAR_THE_END;
      this.follows = atEnd || (this.follows && view.scrollTop >= top);
      top = view.scrollTop;
    };
    // Pictures come late, and a phone's keyboard takes room.
    const sizes = new ResizeObserver(() => this.follows && view.scrollTo(0, view.scrollHeight));
    sizes.observe(content);
    sizes.observe(view);
  }

  add(from: Line["from"], text: string, extras: Node[], at?: string) {
    const shown = message(from, text, extras);
    if (at) shown.title = new Date(at).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
    this.lines.append(shown);
  }

  addUnsent(text: string, extras: Node[]) {
    this.follows = true;
    return this.unsent.appendChild(message("customer", text, extras));
  }

  /** What stands below the last message: buttons, or the sign that an answer is coming. */
  showAfter(...nodes: Node[]) {
    this.after.replaceChildren(...nodes);
  }
}

function message(from: Line["from"], text: string, extras: Node[]) {
  return element(
    "div",
    { className: `message ${from}` },
    element("span", { className: "who" }, labels[from]),
    ...extras,
    text && element("p", { className: "bubble", dir: "auto" }, ...(from === "customer" ? [text] : linked(text))),
  );
}
