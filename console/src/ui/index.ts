import "./ui.css";

export * from "./controls";
export * from "./format";
export * from "./layout";
export * from "./states";
export * from "./toasts";

/** The content policy lets in only those style elements that carry this. */
export const styleNonce = document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")?.content ?? "";
