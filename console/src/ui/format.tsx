const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto", style: "short" });
const UNITS = [
  ["day", 86_400],
  ["hour", 3_600],
  ["minute", 60],
] as const;

function ago(at: Date): string {
  const seconds = (Date.now() - at.getTime()) / 1000;
  if (seconds > 14 * 86_400) return at.toLocaleDateString(undefined, { dateStyle: "medium" });
  const unit = UNITS.find(([, length]) => Math.abs(seconds) >= length);
  return unit ? relative.format(-Math.trunc(seconds / unit[1]), unit[0]) : "just now";
}

export function Ago({ at }: { at: string }) {
  const time = new Date(at);
  return (
    <time dateTime={at} title={time.toLocaleString()}>
      {ago(time)}
    </time>
  );
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
}
