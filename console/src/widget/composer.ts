// Where the customer writes, and picks files.

import { element, iconButton } from "./dom";
import { preview } from "./files";
import { labels } from "./labels";
import type { Settings } from "./visit";

const ACCEPTED = ["jpeg", "png", "gif", "webp", "heic", "heif", "avif"].map((kind) => `image/${kind}`);
ACCEPTED.push("application/pdf");
const FILES_AT_ONCE = 10;

export const badFile = ({ file_bytes }: Settings) => labels.badFile.replace("{}", String(file_bytes >> 20));

export class Composer {
  readonly input = element("textarea", {
    rows: 1,
    dir: "auto",
    placeholder: labels.message,
    ariaLabel: labels.message,
  });
  readonly view: HTMLElement;
  private readonly picked = new Set<File>();
  private readonly previews = element("div", { className: "picked" });

  constructor(
    private readonly settings: Settings,
    private readonly onSend: (text: string, files: File[]) => void,
    private readonly tell: (notice: string) => void,
  ) {
    const picker = element("input", { type: "file", multiple: true, hidden: true, accept: ACCEPTED.join() });
    picker.onchange = () => {
      this.pick(picker.files);
      picker.value = "";
    };
    this.input.maxLength = settings.text_characters;
    this.input.enterKeyHint = "send";
    this.input.onpaste = ({ clipboardData }) => {
      if (!clipboardData?.getData("text")) this.pick(clipboardData?.files);
    };
    this.input.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.send();
    };
    const attach = iconButton("photo", labels.attach, () => picker.click());
    const send = iconButton("send", labels.send, () => this.send(), "tool send");
    const row = element("div", { className: "write" }, attach, this.input, send);
    this.view = element("div", { className: "composer" }, this.previews, row, picker);
  }

  private pick(files?: FileList | null) {
    this.tell("");
    for (const file of files ?? []) {
      // Some systems do not know the type of a HEIC file. The server has the last word.
      const fits = file.size <= this.settings.file_bytes && (!file.type || ACCEPTED.includes(file.type));
      if (!fits) this.tell(badFile(this.settings));
      else if (this.picked.size >= FILES_AT_ONCE) this.tell(labels.manyFiles);
      else this.add(file);
    }
    this.input.focus();
  }

  private add(file: File) {
    const remove = () => {
      this.picked.delete(file);
      shown.remove();
      this.input.focus();
    };
    const button = iconButton("close", `${labels.remove}: ${file.name}`, remove, "remove");
    const picture = preview(file, () => Promise.resolve(file));
    const shown = element("div", {}, picture, button);
    this.picked.add(file);
    this.previews.append(shown);
  }

  private send() {
    const [text, files] = [this.input.value.trim(), [...this.picked]];
    this.input.focus();
    if (!text && files.length === 0) return;
    this.input.value = "";
    this.picked.clear();
    this.previews.replaceChildren();
    this.onSend(text, files);
  }

  /** Gives back the words of a message that cannot be sent as it is. */
  restore(text: string) {
    this.input.value = `${text} ${this.input.value}`.trim();
  }
}
