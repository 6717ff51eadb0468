import { X } from "lucide-react";
import { useEffect, useId, useRef, type ReactNode } from "react";
import { IconButton } from "./controls";

type Framed = { title: string; actions?: ReactNode; children: ReactNode };

/** A whole screen. With `flush`, the children fill it and do their own scrolling. */
export function Page({ title, before, actions, flush, children }: Framed & { before?: ReactNode; flush?: boolean }) {
  useEffect(() => {
    document.title = `${title} · Stepwell`;
  }, [title]);
  return (
    <div className="page">
      <header>
        {before}
        <h1 className="truncate">{title}</h1>
        {actions}
      </header>
      {flush ? (
        <div className="page-body">{children}</div>
      ) : (
        <div className="page-body padded" tabIndex={0}>
          <div>{children}</div>
        </div>
      )}
    </div>
  );
}

/** With `flush`, for a table or list that runs from edge to edge. */
export function Card({ title, hint, actions, flush, children }: Framed & { hint?: string; flush?: boolean }) {
  return (
    <section className="card" aria-label={title}>
      <header>
        <div className="grow">
          <h2>{title}</h2>
          {hint && <p className="muted small">{hint}</p>}
        </div>
        {actions}
      </header>
      <div className={flush ? "card-body" : "card-body padded stack"} tabIndex={flush ? 0 : undefined}>
        {children}
      </div>
    </section>
  );
}

/** Open for as long as it is rendered. The browser traps the focus and gives it back. */
export function Dialog({ title, actions, wide, onClose, children }: Framed & { wide?: boolean; onClose: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>("input, select, textarea")?.focus();
    return () => {
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  return (
    <dialog ref={dialog} className={wide ? "dialog wide" : "dialog"} aria-labelledby={heading} onClose={onClose}>
      <header>
        <h2 id={heading}>{title}</h2>
        <IconButton label="Close" icon={X} onClick={onClose} />
      </header>
      <div className="stack" tabIndex={wide ? 0 : undefined}>
        {children}
      </div>
      {actions && <footer>{actions}</footer>}
    </dialog>
  );
}
