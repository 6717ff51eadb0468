import { RUN_STATES } from "../conversations/words";
import { ALL, inWords, sum, type Outcomes, type States } from "./states";

const MOST_LABELS = 6;

/** The states side by side or, in a column, on top of one another. */
function Parts({ states }: { states: States }) {
  return ALL.filter((state) => states[state]).map((state) => (
    <span key={state} className={`watch-${state}`} style={{ flexGrow: states[state] }} />
  ));
}

/** `of` is the number of runs that fills the whole width. */
export function Bar({ states, of = sum(states) }: { states: States; of?: number }) {
  const words = inWords(states);
  return (
    <div
      className="watch-bar"
      role="img"
      aria-label={words}
      title={words}
      style={{ width: `${(100 * sum(states)) / of}%` }}
    >
      <Parts states={states} />
    </div>
  );
}

export function OverTime({
  outcomes: { over_time, timezone, states },
  hourly,
}: {
  outcomes: Outcomes;
  hourly: boolean;
}) {
  const parts = hourly ? ({ hour: "numeric" } as const) : ({ month: "short", day: "numeric" } as const);
  const format = new Intl.DateTimeFormat(undefined, { ...parts, timeZone: timezone });
  const top = 2 * Math.ceil(Math.max(1, ...over_time.map((slice) => sum(slice.states))) / 2);
  const every = Math.ceil(over_time.length / (MOST_LABELS + 1));
  return (
    <>
      <div className="watch-chart">
        <div className="watch-scale muted small number" aria-hidden>
          {[top, top / 2, 0].map((runs) => (
            <span key={runs}>{runs.toLocaleString()}</span>
          ))}
        </div>
        {over_time.map(({ from, states }, index) => {
          const when = format.format(new Date(from));
          const words = `${when}: ${inWords(states)}`;
          return (
            <div key={from} className="watch-slice" role="img" aria-label={words} title={words}>
              <div style={{ height: `${(100 * sum(states)) / top}%` }}>
                <Parts states={states} />
              </div>
              {index % every === Math.floor(every / 2) && <span className="muted small">{when}</span>}
            </div>
          );
        })}
      </div>
      <ul className="watch-legend small">
        {ALL.filter((state) => states[state]).map((state) => (
          <li key={state} title={RUN_STATES[state][2]}>
            <span className={`watch-${state}`} /> {RUN_STATES[state][0]}
            <span className="muted">{states[state]?.toLocaleString()}</span>
          </li>
        ))}
      </ul>
    </>
  );
}
