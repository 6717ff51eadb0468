import type { LucideIcon } from "lucide-react";
import { cloneElement, useId, type ComponentProps, type ReactElement, type ReactNode } from "react";

export type Tone = "neutral" | "accent" | "good" | "warn" | "bad" | "info";

type ButtonProps = ComponentProps<"button"> & { look?: "primary" | "quiet" | "danger"; icon?: LucideIcon };

export function Button({ look, icon: Icon, className, children, ...rest }: ButtonProps) {
  return (
    <button type="button" className={["button", look, className].filter(Boolean).join(" ")} {...rest}>
      {Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { label: string; icon: LucideIcon }) {
  return <Button look="quiet" className="icon" aria-label={label} title={label} {...rest} />;
}

export function Badge({
  tone = "neutral",
  icon: Icon,
  children,
}: {
  tone?: Tone;
  icon?: LucideIcon;
  children: ReactNode;
}) {
  return (
    <span className={`badge tone-${tone}`}>
      {Icon && <Icon aria-hidden />}
      {children}
    </span>
  );
}

type Control = ReactElement<{ id?: string; "aria-describedby"?: string }>;

/** A label and a hint around one input, select or textarea. */
export function Field({ label, hint, children }: { label: string; hint?: ReactNode; children: Control }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {cloneElement(children, { id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && (
        <span id={`${id}-hint`} className="muted small">
          {hint}
        </span>
      )}
    </div>
  );
}

type SwitchProps = { label: ReactNode; checked: boolean; disabled?: boolean; onChange: (checked: boolean) => void };

export function Switch({ label, onChange, ...rest }: SwitchProps) {
  return (
    <label className="switch">
      <input type="checkbox" role="switch" onChange={(event) => onChange(event.target.checked)} {...rest} />
      {label}
    </label>
  );
}

type TabsProps<T> = {
  label: string;
  options: readonly (readonly [T, ReactNode])[];
  value: T;
  onChange: (value: T) => void;
};

export function Tabs<T extends string>({ label, options, value, onChange }: TabsProps<T>) {
  return (
    <div className="tabs" role="group" aria-label={label}>
      {options.map(([option, text]) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </div>
  );
}
