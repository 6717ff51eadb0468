import { element, icon } from "./dom";

const WIDTH = 400;

/** A file's name, which gives way to its picture. A canvas needs nothing from the page's `img-src`. */
export function preview({ name, type }: { name: string; type: string }, load: () => Promise<Blob>) {
  const shown = element("span", { className: "file", title: name }, icon("file"), element("span", {}, name));
  const draw = async () => {
    const picture = await createImageBitmap(await load(), { resizeWidth: WIDTH, resizeQuality: "high" });
    const { width, height } = picture;
    const canvas = element("canvas", { width, height, role: "img", ariaLabel: name });
    canvas.getContext("2d")?.drawImage(picture, 0, 0);
    picture.close();
    shown.className = "picture";
    shown.replaceChildren(canvas);
  };
  // What the browser cannot draw keeps its name.
  if (type.startsWith("image/")) draw().catch(() => undefined);
  return shown;
}
