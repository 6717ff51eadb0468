import { Fragment, type ReactNode } from "react";
import { Link } from "wouter";
import { url } from "../../api/client";
import { Badge, Card } from "../../ui";
import { RUN_STATES, type RunState } from "../conversations/words";
import { Bar } from "./charts";
import { rate, RATES, sum, type OfProcedure, type States } from "./states";

const RELEASES_SHOWN = 3;
const STEPS_SHOWN = 8;
const STOPS: RunState[] = ["ended", "failed", "cancelled", "silent", "escalated", "error"];

type Props = { procedures: OfProcedure[]; whole: boolean };

export function Rates({ procedures, whole, address }: Props & { address: (procedure: string) => string }) {
  return (
    <Card title="By procedure and release" hint="Rates are of the runs that are over." flush>
      <table className="watch-table">
        <thead>
          <tr>
            <th>Procedure</th>
            <th className="number">Runs</th>
            {RATES.map(([name]) => (
              <th key={name} className="number">
                {name}
              </th>
            ))}
            <th>Outcomes</th>
          </tr>
        </thead>
        <tbody>
          {procedures.map(({ id, name, states, releases }) => (
            <Fragment key={id}>
              <Row states={states}>
                <Link href={address(id)}>{name}</Link>
              </Row>
              {(whole || releases.length > 1) &&
                releases.slice(0, whole ? undefined : RELEASES_SHOWN).map(({ id, number, live, states }) => (
                  <Row key={id} states={states}>
                    <span className="watch-release muted">
                      {number === null ? "Not published" : `Release ${number}`}{" "}
                      {live && <Badge tone="accent">Live</Badge>}
                    </span>
                  </Row>
                ))}
            </Fragment>
          ))}
        </tbody>
      </table>
    </Card>
  );
}

function Row({ states, children }: { states: States; children: ReactNode }) {
  return (
    <tr>
      <td>{children}</td>
      <td className="number">{sum(states).toLocaleString()}</td>
      {RATES.map(([name, counted]) => (
        <td key={name} className="number">
          {rate(states, counted)}
        </td>
      ))}
      <td className="watch-outcomes">
        <Bar states={states} />
      </td>
    </tr>
  );
}

/** Of one procedure, every step in order. Of all, the steps that lose the most. */
export function DropOffs({ procedures, whole }: Props) {
  const stops = procedures
    .flatMap((procedure) => procedure.steps.map((step) => ({ procedure, step, runs: sum(step.states, STOPS) })))
    .filter(({ runs }) => runs > 0);
  const listed = whole ? stops : stops.sort((a, b) => b.runs - a.runs).slice(0, STEPS_SHOWN);
  const most = Math.max(...listed.map(({ runs }) => runs));
  return (
    <Card title="Where runs drop off" hint="The steps at which runs stopped before the end." flush>
      {listed.length === 0 && <p className="watch-note muted">No run has stopped early in this period.</p>}
      <ol className="watch-stops">
        {listed.map(({ procedure, step: { id, title, states } }) => (
          <li key={`${procedure.id} ${id}`}>
            <div className="grow">
              <p className="truncate" title={title ?? undefined}>
                {title ?? `Step ${id}`}
              </p>
              <p className="muted small">
                {procedure.name} · step {id}
              </p>
            </div>
            <div>
              <Bar states={Object.fromEntries(STOPS.map((state) => [state, states[state]]))} of={most} />
              <p className="row wrap small">
                {STOPS.filter((state) => states[state]).map((state) => (
                  <Link key={state} href={url`/conversations?procedure=${procedure.id}&step=${id}&outcome=${state}`}>
                    {states[state]?.toLocaleString()} {RUN_STATES[state][0].toLowerCase()}
                  </Link>
                ))}
              </p>
            </div>
          </li>
        ))}
      </ol>
    </Card>
  );
}
