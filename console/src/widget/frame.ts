// The launcher and the panel, in a shadow root that the page's styles do not reach.

import { element, iconButton } from "./dom";
import { labels, language } from "./labels";
import styles from "./widget.css?inline";

/** As in widget.css. */
const PHONE = "(max-width: 520px), (max-height: 480px)";

export class Frame {
  readonly host = document.createElement("stepwell-chat");
  private readonly launcher = iconButton("chat", labels.chat, () => this.open(), "launcher");
  private readonly panel: HTMLDialogElement;
  private readonly body = element("div", { className: "body" });
  private input?: HTMLElement;

  constructor(name: string, theme = "") {
    const titles = element("div", {}, element("h2", {}, name), element("p", {}, labels.notice));
    const close = iconButton("close", labels.close, () => this.close());
    this.panel = element(
      "dialog",
      { ariaLabel: name },
      element("div", { className: "head" }, titles, close),
      this.body,
    );
    this.panel.onclose = () => this.showLauncher();
    this.panel.onkeydown = (event) => {
      // The page's own shortcuts must not fire while the customer types.
      event.stopPropagation();
      if (event.key === "Escape" && !event.isComposing) this.close();
    };
    this.launcher.ariaHasPopup = "dialog";
    // Unlike a style element, this needs nothing from the page's `style-src`.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(styles);
    const shadow = this.host.attachShadow({ mode: "open" });
    shadow.adoptedStyleSheets = [sheet];
    const root = element("div", { className: "root", lang: language }, this.launcher, this.panel);
    root.dataset.theme = theme;
    shadow.append(root);
    document.body.append(this.host);
  }

  show(view: HTMLElement, input: HTMLElement) {
    this.body.replaceChildren(view);
    this.host.replaceChildren();
    this.input = input;
    if (this.panel.open) input.focus();
  }

  /** Where it covers the page, it also keeps the focus. */
  open() {
    if (this.panel.open) return;
    if (matchMedia(PHONE).matches) this.panel.showModal();
    else this.panel.show();
    this.launcher.hidden = true;
    this.markUnread(false);
    this.input?.focus();
  }

  close() {
    this.panel.close();
  }

  markUnread(unread = !this.panel.open) {
    this.launcher.classList.toggle("unread", unread);
    this.launcher.ariaLabel = unread ? `${labels.chat}: ${labels.unread}` : labels.chat;
  }

  /** The node stays in the page's own tree, where the page's styles apply. */
  slot(node: Node) {
    const name = `component-${this.host.childElementCount}`;
    this.host.append(element("div", { slot: name }, node));
    return element("slot", { name });
  }

  private showLauncher() {
    this.launcher.hidden = this.panel.open;
    this.launcher.focus();
  }
}
