import { useMutation } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { send } from "../../api/client";
import { Button, toast } from "../../ui";
import { conversationPath, type Conversation } from "../conversations/api";
import { useKeys } from "./keys";
import { refreshInbox } from "./live";

/** What staff have typed outlasts a look at another conversation. */
const unsent = new Map<string, string>();

export function Composer({ conversation: { id, status } }: { conversation: Conversation }) {
  const [text, setText] = useState(unsent.get(id) ?? "");
  const type = (text: string) => {
    unsent.set(id, text);
    setText(text);
  };
  const box = useRef<HTMLTextAreaElement>(null);
  useKeys({ r: () => box.current?.focus() });
  const act = useMutation({
    mutationFn: ({ action, body }: { action: string; body?: object }) =>
      send("POST", `${conversationPath(id)}/${action}`, body),
    onSettled: refreshInbox,
  });
  const canSend = text.trim() !== "" && !act.isPending;
  const reply = () => canSend && act.mutate({ action: "staff", body: { text } }, { onSuccess: () => type("") });
  const button = (action: string, label: string, done: string) => (
    <Button
      look="quiet"
      disabled={act.isPending}
      onClick={() => act.mutate({ action }, { onSuccess: () => toast(done) })}
    >
      {label}
    </Button>
  );
  const held = status === "with_staff";
  return (
    <div className="talk-composer stack">
      <textarea
        ref={box}
        rows={2}
        aria-label="Reply to the customer"
        placeholder={held ? "Reply to the customer" : "Reply to the customer. The agent stops until you hand back."}
        value={text}
        onChange={(event) => type(event.target.value)}
        onKeyDown={(event) => {
          if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) reply();
          if (event.key === "Escape") event.currentTarget.blur();
        }}
      />
      <div className="row wrap">
        {(held || status === "escalated") && button("handback", "Hand back", "The agent has the conversation again.")}
        {status !== "closed" && button("close", "Close", "The conversation is closed.")}
        <span className="grow" />
        <Button look="primary" title="Ctrl+Enter" disabled={!canSend} onClick={reply}>
          {held ? "Send" : "Take over and send"}
        </Button>
      </div>
    </div>
  );
}
