import { ArrowLeft, CircleCheck } from "lucide-react";
import { Link } from "wouter";
import { url } from "../../api/client";
import { useMay } from "../../api/session";
import { Loaded, Notice } from "../../ui";
import { useConversation, useStory } from "../conversations/api";
import { Chat } from "../conversations/Chat";
import { customerName, Facts, StatusBadge } from "../conversations/words";
import { Composer } from "./Composer";
import { useKeys } from "./keys";
import { TaskCard } from "./TaskCard";

/** One conversation, with all that it needs from staff beside it. */
export function Desk({ id, list }: { id: string; list: string }) {
  const story = useStory(id);
  const maySupervise = useMay("supervise");
  // It only moves the focus, so that no stray key pays anything out.
  useKeys({ a: () => document.querySelector<HTMLElement>(".inbox-choice button")?.focus() });
  return (
    <Loaded query={useConversation(id)}>
      {(conversation) => (
        <div className="inbox-desk talk-panes">
          <div className="talk-main">
            <div className="talk-bar inbox-bar row">
              <Link className="inbox-back button quiet icon" href={list} aria-label="Back to the inbox">
                <ArrowLeft aria-hidden />
              </Link>
              <h2 className="truncate">{customerName(conversation.customer)}</h2>
              <StatusBadge status={conversation.status} />
              <span className="grow" />
              <Link className="button quiet" href={url`/conversations/${id}`}>
                Trace
              </Link>
            </div>
            <Chat conversation={conversation} />
            {maySupervise && <Composer conversation={conversation} />}
          </div>
          <aside className="talk-side" aria-label="What is needed" tabIndex={0}>
            <Loaded query={story}>
              {({ tasks }) =>
                tasks.length === 0 ? (
                  <p className="row muted">
                    <CircleCheck aria-hidden /> Nothing here waits for staff.
                  </p>
                ) : (
                  tasks.map((task) => <TaskCard key={`${task.kind} ${task.call}`} conversation={id} task={task} />)
                )
              }
            </Loaded>
            {conversation.status === "with_staff" && story.data?.tasks.some(({ kind }) => kind === "approval") && (
              <Notice tone="info">
                While staff hold the conversation, an approved call waits until you hand back.
              </Notice>
            )}
            <section>
              <h2>Customer</h2>
              <Facts values={{ ...conversation.customer, channel: conversation.channel }} />
            </section>
          </aside>
        </div>
      )}
    </Loaded>
  );
}
