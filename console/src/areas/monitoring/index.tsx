import "./monitoring.css";
import { keepPreviousData } from "@tanstack/react-query";
import { ArrowLeft, ChartLine } from "lucide-react";
import { Link, useLocation, useSearchParams } from "wouter";
import { url, useGet } from "../../api/client";
import { Card, Empty, Loaded, Page, Tabs } from "../../ui";
import { OverTime } from "./charts";
import { Costs } from "./Costs";
import { DropOffs, Rates } from "./Procedures";
import { rate, RUNNING, sum, type Outcomes, type States } from "./states";

const REFRESH_MS = 3_000;
const PERIODS = [
  ["1", "24 hours"],
  ["14", "14 days"],
  ["30", "30 days"],
  ["90", "90 days"],
] as const;

export default function Monitoring() {
  const [params] = useSearchParams();
  const [, go] = useLocation();
  const days = PERIODS.find(([days]) => days === params.get("days"))?.[0] ?? "14";
  const procedure = params.get("procedure") ?? "";
  const address = (procedure: string, period: string = days) => url`/monitoring?days=${period}&procedure=${procedure}`;
  const outcomes = useGet<Outcomes>(url`/v1/statistics/runs?days=${days}&procedure=${procedure}`, {
    refetchInterval: REFRESH_MS,
    placeholderData: keepPreviousData,
  });
  const name = outcomes.data?.procedures.find(({ id }) => id === procedure)?.name ?? procedure;
  const back = procedure && (
    <Link className="button quiet icon" href={address("")} aria-label="All procedures">
      <ArrowLeft aria-hidden />
    </Link>
  );
  const periods = (
    <Tabs label="Period" options={PERIODS} value={days} onChange={(days) => go(address(procedure, days))} />
  );
  return (
    <Page title={name || "Monitoring"} before={back} actions={periods}>
      <Loaded query={outcomes}>
        {(outcomes) =>
          sum(outcomes.states) === 0 ? (
            <Empty icon={ChartLine} title="No runs in this period">
              Each time a procedure runs for a customer, it is counted here.
            </Empty>
          ) : (
            <>
              <Figures states={outcomes.states} />
              <Card title="Runs over time" hint={`By when each last moved, in ${outcomes.timezone} time.`}>
                <OverTime outcomes={outcomes} hourly={days === "1"} />
              </Card>
              <Rates procedures={outcomes.procedures} whole={procedure !== ""} address={address} />
              <DropOffs procedures={outcomes.procedures} whole={procedure !== ""} />
            </>
          )
        }
      </Loaded>
      {!procedure && <Costs days={days} />}
    </Page>
  );
}

function Figures({ states }: { states: States }) {
  const figures = [
    ["Runs", sum(states).toLocaleString(), `${sum(states, RUNNING).toLocaleString()} under way now`],
    [
      "Completion rate",
      rate(states, ["completed"]),
      `${rate(states, ["ended", "switched"])} more took another written exit`,
    ],
    ["Escalation rate", rate(states, ["escalated"]), "Handed to staff"],
    ["Error rate", rate(states, ["error"]), "Something broke"],
  ];
  return (
    <dl className="watch-figures">
      {figures.map(([name, figure, note]) => (
        <div key={name} className="card">
          <dt className="muted">{name}</dt>
          <dd className="watch-figure">{figure}</dd>
          <dd className="muted small">{note}</dd>
        </div>
      ))}
    </dl>
  );
}
