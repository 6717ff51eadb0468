import type { UseQueryResult } from "@tanstack/react-query";
import { Download, MessagesSquare, SearchX } from "lucide-react";
import { useCallback } from "react";
import { Link, useSearchParams } from "wouter";
import { url } from "../../api/client";
import { Ago, Badge, Button, Empty, Loaded, Page } from "../../ui";
import { useKeys } from "../inbox/keys";
import { useList, type Values } from "./api";
import { Filters } from "./Filters";
import { customerName, RUN_STATES, StatusBadge, type RunState, type Status } from "./words";

const REFRESH_MS = 5_000;

interface Found {
  id: string;
  status: Status;
  created_at: string;
  customer: Values | null;
  channel: string;
  opening: string | null;
  runs: { name: string; state: RunState }[];
}

/** The address has days, in the reader's time zone, and the server takes times. */
function serverQuery(params: URLSearchParams): string {
  const query = new URLSearchParams(params);
  for (const [day, time, later] of [["from", "from", 0] as const, ["to", "before", 1] as const]) {
    const start = new Date(`${params.get(day)}T00:00`);
    start.setDate(start.getDate() + later);
    query.delete(day);
    if (!Number.isNaN(start.getTime())) query.set(time, start.toISOString());
  }
  return query.toString();
}

function focusRow(by: number) {
  const rows = [...document.querySelectorAll<HTMLElement>(".talk-list a")];
  rows[Math.max(0, rows.findIndex((row) => row === document.activeElement) + by)]?.focus();
}

export function List() {
  const [params, setParams] = useSearchParams();
  const change = useCallback(
    (changes: Record<string, string>) => {
      const merged = Object.entries({ ...Object.fromEntries(new URLSearchParams(location.search)), ...changes });
      setParams(new URLSearchParams(merged.filter(([, value]) => value)), { replace: true });
    },
    [setParams],
  );
  const query = serverQuery(params);
  const found = useList<Found>(`/v1/search?${query}`, REFRESH_MS);
  useKeys({ j: () => focusRow(1), k: () => focusRow(-1) });
  const exports = ["csv", "jsonl"].map((format) => (
    <a key={format} className="button" href={`/v1/export?format=${format}&${query}`} download>
      <Download aria-hidden /> <span className="unseen">Export</span> {format.toUpperCase()}
    </a>
  ));
  const nothing = query ? (
    <Empty
      icon={SearchX}
      title="Nothing matches"
      action={<Button onClick={() => setParams({})}>Clear the search</Button>}
    >
      Every word and every filter must fit.
    </Empty>
  ) : (
    <Empty icon={MessagesSquare} title="No conversations yet">
      They appear here as soon as a customer writes.
    </Empty>
  );
  return (
    <Page title="Conversations" actions={found.data?.length ? exports : undefined} flush>
      <Filters params={params} change={change} />
      <Loaded query={found as UseQueryResult<Found[]>}>
        {(items) => (
          <>
            {items.length === 0 && nothing}
            <ol className="talk-list">
              {items.map((item) => (
                <Row key={item.id} {...item} />
              ))}
            </ol>
            {found.hasNextPage && (
              <Button look="quiet" className="talk-more" onClick={() => void found.fetchNextPage()}>
                Show older
              </Button>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Row({ id, status, created_at, customer, channel, opening, runs }: Found) {
  const last = runs.at(-1);
  return (
    <li>
      <Link href={url`/conversations/${id}`}>
        <span className="row">
          <strong className="truncate">{customerName(customer)}</strong>
          {channel !== "web" && <span className="talk-channel muted small truncate">{channel}</span>}
        </span>
        <span className="talk-opening muted truncate">{opening ?? "No message yet"}</span>
        <span className="talk-badges row">
          {status !== "active" && <StatusBadge status={status} />}
          {last && (
            <Badge tone={status === "active" ? RUN_STATES[last.state][1] : "neutral"}>
              {last.name}: {RUN_STATES[last.state][0].toLowerCase()}
              {runs.length > 1 && ` +${runs.length - 1}`}
            </Badge>
          )}
        </span>
        <span className="talk-when muted small number">
          <Ago at={created_at} />
        </span>
      </Link>
    </li>
  );
}
