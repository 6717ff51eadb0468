import { useSyncExternalStore } from "react";
import type { Tone } from "./controls";

const SHOWN_FOR_MS = 6000;

let toasts: { id: number; text: string; tone: Tone }[] = [];
let lastId = 0;
const changes = new EventTarget();

function replace(next: typeof toasts) {
  toasts = next;
  changes.dispatchEvent(new Event("change"));
}

function subscribe(listener: () => void) {
  changes.addEventListener("change", listener);
  return () => changes.removeEventListener("change", listener);
}

export function toast(text: string, tone: Tone = "good") {
  const id = ++lastId;
  replace([...toasts.slice(-2), { id, text, tone }]);
  setTimeout(() => replace(toasts.filter((shown) => shown.id !== id)), SHOWN_FOR_MS);
}

export function Toasts() {
  return (
    <div className="toasts" role="status">
      {useSyncExternalStore(subscribe, () => toasts).map(({ id, text, tone }) => (
        <div key={id} className={`notice tone-${tone}`}>
          {text}
        </div>
      ))}
    </div>
  );
}
