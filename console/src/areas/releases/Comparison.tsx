import { url, useGet } from "../../api/client";
import { Loaded } from "../../ui";

type Line = { number: number; text: string } | null;
type Row = { changed: boolean; old: Line; new: Line };

function Side({ line, changed, Mark }: { line: Line; changed: boolean; Mark: "del" | "ins" }) {
  const look = !line ? "absent" : changed ? Mark : "same";
  return (
    <div className={`release-line ${look}`}>
      <span aria-hidden>{line?.number}</span>
      {line && (changed ? <Mark>{line.text}</Mark> : <span>{line.text}</span>)}
    </div>
  );
}

/** Two versions side by side, or one above the other where there is no room. Version 0 is no file at all. */
export function Comparison({ path, from, to }: { path: string; from: number; to: number }) {
  const query = useGet<{ hunks: { rows: Row[] }[] }>(url`/v1/sources/${path}/compare?from=${from}&to=${to}`);
  return (
    <Loaded query={query}>
      {({ hunks }) => (
        <div className="release-diff" role="group" aria-label={`Differences in ${path}`}>
          {hunks.length === 0 && <p className="muted">No line differs between the two.</p>}
          {hunks.map(({ rows }, hunk) => (
            <div key={hunk}>
              {rows.map((row, index) => (
                <div key={index} className="release-pair">
                  <Side line={row.old} changed={row.changed} Mark="del" />
                  <Side line={row.new} changed={row.changed} Mark="ins" />
                </div>
              ))}
            </div>
          ))}
        </div>
      )}
    </Loaded>
  );
}
