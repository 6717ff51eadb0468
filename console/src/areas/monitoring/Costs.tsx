import { keepPreviousData } from "@tanstack/react-query";
import { url, useGet } from "../../api/client";
import { Badge, Card, Loaded } from "../../ui";

type Amount = { tokens: number; cost: number };

interface Spent {
  currency: string;
  models: {
    model: string;
    role: "agent" | "checker";
    calls: number;
    input_tokens: number;
    cached_tokens: number;
    output_tokens: number;
    cost: number | null;
  }[];
  forecast: { so_far: Amount; whole_month: Amount; checker: Amount; unpriced: string[] };
}

const REFRESH_MS = 10_000;
const compact = new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 });

function money(amount: number, currency: string): string {
  const digits =
    amount > 0 && amount < 0.1
      ? { maximumSignificantDigits: 2 }
      : { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  return `${amount.toLocaleString(undefined, digits)} ${currency}`;
}

export function Costs({ days }: { days: string }) {
  const options = { refetchInterval: REFRESH_MS, placeholderData: keepPreviousData };
  return (
    <Card title="Tokens and cost" hint="For all procedures, at today's prices." flush>
      <Loaded query={useGet<Spent>(url`/v1/statistics/costs?days=${days}`, options)}>
        {(spent) => (
          <>
            {spent.models.length > 0 ? (
              <Models {...spent} />
            ) : (
              <p className="watch-note muted">No model has been called in this period.</p>
            )}
            {spent.forecast.whole_month.tokens > 0 && <Forecast {...spent} />}
            <Unpriced {...spent} />
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Models({ models, currency }: Spent) {
  return (
    <table className="watch-table">
      <thead>
        <tr>
          <th>Model</th>
          {["Calls", "Tokens in", "Of them cached", "Tokens out", "Cost"].map((name) => (
            <th key={name} className="number">
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {models.map(({ model, role, calls, input_tokens, cached_tokens, output_tokens, cost }) => (
          <tr key={`${role} ${model}`}>
            <td>
              {model} <Badge tone={role === "checker" ? "info" : "neutral"}>{role}</Badge>
            </td>
            {[calls, input_tokens, cached_tokens, output_tokens].map((number, index) => (
              <td key={index} className="number" title={number.toLocaleString()}>
                {compact.format(number)}
              </td>
            ))}
            <td className="number">
              {cost === null ? <span className="muted">No price</span> : money(cost, currency)}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Forecast({ forecast: { so_far, whole_month, checker, unpriced }, currency }: Spent) {
  const priced = whole_month.cost > 0;
  const shown = ({ tokens, cost }: Amount) => (priced ? money(cost, currency) : `${compact.format(tokens)} tokens`);
  return (
    <div className="watch-note">
      <p className="row wrap">
        <strong>About {shown(whole_month)} for this month</strong> <Badge tone="warn">Estimate</Badge>
      </p>
      <p className="muted small">
        {shown(so_far)} so far, and the rest at the pace of the last seven days. The checker's part is {shown(checker)}.
        {priced && unpriced.length > 0 && " Models with no price are left out."}
      </p>
    </div>
  );
}

function Unpriced({ models }: Spent) {
  const names = [...new Set(models.filter(({ cost }) => cost === null).map(({ model }) => model))];
  if (names.length === 0) return null;
  return (
    <div className="watch-note">
      <p className="muted small">To see the cost, put your prices for a million tokens in stepwell.yaml:</p>
      <pre>
        {["prices:", ...names.map((name) => `  ${JSON.stringify(name)}: {input: 0, cached: 0, output: 0}`)].join("\n")}
      </pre>
    </div>
  );
}
