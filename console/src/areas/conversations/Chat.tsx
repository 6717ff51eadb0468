import { useLayoutEffect, useRef } from "react";
import { Ago, Badge } from "../../ui";
import { Attachments } from "../../ui/Attachments";
import type { Conversation, Message } from "./api";
import { customerName, Facts } from "./words";

const NEAR_THE_END = 80;

/** It keeps to the latest message, unless the reader has scrolled up. */
export function Chat({ conversation: { id, messages, customer } }: { conversation: Conversation }) {
  const log = useRef<HTMLDivElement>(null);
  const follows = useRef(true);
  useLayoutEffect(() => {
    if (follows.current) log.current?.scrollTo(0, log.current.scrollHeight);
  }, [messages]);
  const names = { customer: customerName(customer), agent: "Agent", staff: "Staff" };
  return (
    <div
      ref={log}
      className="talk-chat"
      role="log"
      aria-label="Messages"
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        follows.current = scrollHeight - scrollTop - clientHeight < NEAR_THE_END;
      }}
    >
      {messages.length === 0 && <p className="muted">Nobody has written yet.</p>}
      {messages.map((message, index) => (
        <div key={message.seq} className={`talk-message talk-from-${message.from}`}>
          {messages[index - 1]?.from !== message.from && (
            <span className="muted small">
              {names[message.from]} · <Ago at={message.at} />
            </span>
          )}
          <Bubble {...message} conversation={id} />
        </div>
      ))}
    </div>
  );
}

function Bubble({ text, component, attachments, choices, conversation }: Message & { conversation: string }) {
  return (
    <div className="talk-bubble stack">
      {text && <p dir="auto">{text}</p>}
      {component && <Facts values={{ component: component.name, ...component.args }} />}
      {attachments && <Attachments conversation={conversation} attachments={attachments} />}
      {choices && (
        <div className="row wrap">
          {choices.map((choice, index) => (
            <Badge key={index}>{choice}</Badge>
          ))}
        </div>
      )}
    </div>
  );
}
