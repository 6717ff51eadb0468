import "../conversations/talk.css";
import "./inbox.css";
import type { UseQueryResult } from "@tanstack/react-query";
import { CircleCheck, MousePointerClick } from "lucide-react";
import { useEffect, useRef } from "react";
import { Link, Redirect, useLocation, useRoute, useSearchParams } from "wouter";
import { url } from "../../api/client";
import { useMay } from "../../api/session";
import { Ago, Button, Empty, Loaded, Page, Tabs } from "../../ui";
import { idIn, useList, type Task } from "../conversations/api";
import { shown } from "../conversations/words";
import { Desk } from "./Desk";
import { useKeys } from "./keys";
import { useCounts, VIEWS, type View } from "./live";
import { KindBadge } from "./TaskCard";

type Item = { conversation: string; task: Task };

/** A conversation with several tasks is one row. */
function byConversation(items: Item[]): [string, Task[]][] {
  const rows = new Map<string, Task[]>();
  for (const { conversation, task } of items) rows.set(conversation, [...(rows.get(conversation) ?? []), task]);
  return [...rows];
}

export default function Inbox() {
  const [, route] = useRoute("/inbox/:id");
  const [, go] = useLocation();
  const [params] = useSearchParams();
  const open = route ? idIn(route.id) : undefined;
  const view = (Object.keys(VIEWS) as View[]).find((view) => view === params.get("view")) ?? "waiting";
  const team = params.get("team") ?? "";
  const address = (id?: string) => (id ? url`/inbox/${id}` : "/inbox") + (params.size ? `?${params}` : "");
  const items = useList<Item>(url`/v1/inbox?view=${view}&team=${team}`);
  const rows = byConversation(items.data ?? []);
  useStepping(
    rows.map(([id]) => id),
    open,
    (id) => go(address(id), { replace: true }),
  );
  // Where both fit, the oldest opens beside the list. After that only the user changes what is open.
  const oldest = !open && !items.isPlaceholderData && matchMedia("(width > 760px)").matches && rows[0]?.[0];
  if (oldest) return <Redirect to={address(oldest)} replace />;
  const filters = (
    <Filters view={view} team={team} onChange={(view, team) => go(url`/inbox?view=${view}&team=${team}`)} />
  );
  return (
    <Page title="Inbox" actions={filters} flush>
      <Loaded query={items as UseQueryResult<Item[]>}>
        {() =>
          rows.length === 0 && !open ? (
            <Empty icon={CircleCheck} title="Nothing is waiting">
              Approvals, handoffs and unknown outcomes appear here the moment they need a person.
            </Empty>
          ) : (
            <div className={open ? "inbox inbox-open" : "inbox"}>
              <nav className="inbox-list" aria-label="Oldest first">
                {rows.length === 0 && <p className="inbox-clear muted">Nothing else is waiting.</p>}
                {rows.map(([id, tasks]) => (
                  <Row key={id} href={address(id)} tasks={tasks} isOpen={id === open} />
                ))}
                {items.hasNextPage && (
                  <Button look="quiet" className="talk-more" onClick={() => void items.fetchNextPage()}>
                    Show more
                  </Button>
                )}
                <Hints />
              </nav>
              {open ? (
                <Desk key={open} id={open} list={address()} />
              ) : (
                <Empty icon={MousePointerClick} title="Choose a conversation">
                  The one that has waited longest is at the top. Press <kbd>j</kbd> to open it.
                </Empty>
              )}
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}

/** `j` and `k`. When the open row has been dealt with and is gone, they go on from where it was. */
function useStepping(ids: string[], open: string | undefined, show: (id: string) => void) {
  const index = ids.indexOf(open ?? "");
  const last = useRef(0);
  useEffect(() => {
    if (index >= 0 || !open) last.current = Math.max(index, 0);
  }, [index, open]);
  const step = (to: number) => {
    const id = ids[Math.max(0, Math.min(to, ids.length - 1))];
    if (id) show(id);
  };
  useKeys({
    j: () => step(index < 0 ? last.current : index + 1),
    k: () => step((index < 0 ? last.current : index) - 1),
  });
}

function Filters({ view, team, onChange }: { view: View; team: string; onChange: (view: View, team: string) => void }) {
  const { inView, teams } = useCounts();
  const options = (Object.keys(VIEWS) as View[]).map((view) => {
    const count = inView(view, team);
    return [view, count > 0 ? `${VIEWS[view][0]} ${count.toLocaleString()}` : VIEWS[view][0]] as const;
  });
  const choices = [...new Set([...teams, team])].filter(Boolean);
  return (
    <>
      {choices.length > 0 && (
        <select className="inbox-team" aria-label="Team" value={team} onChange={(e) => onChange(view, e.target.value)}>
          <option value="">All teams</option>
          {choices.map((team) => (
            <option key={team}>{team}</option>
          ))}
        </select>
      )}
      <Tabs label="Show" options={options} value={view} onChange={(view) => onChange(view, team)} />
    </>
  );
}

function keepInView(row: HTMLElement | null) {
  row?.scrollIntoView({ block: "nearest" });
}

function Row({ href, tasks, isOpen }: { href: string; tasks: Task[]; isOpen: boolean }) {
  const [first] = tasks;
  if (!first) return null;
  const args = Object.entries(first.args ?? {}).map(([name, value]) => `${name} ${shown(value)}`);
  return (
    <Link href={href} aria-current={isOpen} ref={isOpen ? keepInView : undefined}>
      <span className="row wrap">
        {tasks.map((task, index) => (
          <KindBadge key={index} task={task} />
        ))}
      </span>
      <span className="inbox-gist">{first.tool ? `${first.tool}: ${args.join(", ")}` : first.reason}</span>
      <span className="muted small">
        <Ago at={first.since} />
      </span>
    </Link>
  );
}

function Hints() {
  return (
    <p className="inbox-hints muted small">
      <kbd>j</kbd> <kbd>k</kbd> move
      {useMay("supervise") && (
        <>
          {" "}
          · <kbd>a</kbd> decide · <kbd>r</kbd> reply
        </>
      )}
    </p>
  );
}
