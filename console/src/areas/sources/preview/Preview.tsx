import "./preview.css";
import { MessagesSquare, RotateCcw, SendHorizontal, UserRoundCog, X, Zap } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Badge, Button, Empty, IconButton, Notice } from "../../../ui";
import { asText } from "../api";
import { EventDialog, SetupDialog } from "./dialogs";
import { Progress } from "./Progress";
import { usePreview, type Input, type Setup, type View } from "./session";

/** The customer stays the same from one editor to the next. Real writes must be asked for each time. */
let lastSetup: Setup = { customer: {}, channel: "web", results: {}, real_writes: false };

export function Preview({ onClose }: { onClose: () => void }) {
  const [setup, setSetup] = useState(lastSetup);
  const [round, setRound] = useState(0);
  const [isSettingUp, setSettingUp] = useState(false);
  const restart = (next: Setup) => {
    lastSetup = { ...next, real_writes: false };
    setSetup(next);
    setRound(round + 1);
  };
  return (
    <aside className="preview" aria-label="Preview">
      <div className="row preview-head">
        <h2>Preview</h2>
        <Badge tone={setup.real_writes ? "bad" : "neutral"}>
          {setup.real_writes ? "Real writes" : "Writes are stubbed"}
        </Badge>
        <span className="grow" />
        <IconButton label="Preview settings" icon={UserRoundCog} onClick={() => setSettingUp(true)} />
        <IconButton label="Start again with the latest edits" icon={RotateCcw} onClick={() => restart(setup)} />
        <IconButton label="Close the preview" icon={X} onClick={onClose} />
      </div>
      <Chat key={round} setup={setup} />
      {isSettingUp && <SetupDialog setup={setup} onChange={restart} onClose={() => setSettingUp(false)} />}
    </aside>
  );
}

function Chat({ setup }: { setup: Setup }) {
  const { view, error, give } = usePreview(setup);
  const [typed, setTyped] = useState("");
  const [isSignalling, setSignalling] = useState(false);
  const log = useRef<HTMLDivElement>(null);
  const length = view?.story.length;
  useEffect(() => {
    log.current?.scrollTo({ top: log.current.scrollHeight });
  }, [length, give.isPending, error]);
  const submit = (event: { preventDefault: () => void }) => {
    event.preventDefault();
    if (!typed.trim() || give.isPending) return;
    setTyped("");
    give.mutate({ message: typed }, { onError: () => setTyped((since) => since || typed) });
  };
  return (
    <>
      {view && <Progress view={view} />}
      <div className="preview-log" role="log" aria-label="Conversation" tabIndex={0} ref={log}>
        {view ? (
          <Story view={view} give={give.mutate} isBusy={give.isPending} />
        ) : (
          <Empty icon={MessagesSquare} title="Write as a customer">
            The agent follows your drafts, unsaved changes included. Nothing here reaches the inbox or the statistics.
          </Empty>
        )}
        {give.isPending && <p className="preview-aside">The agent is working…</p>}
        {error && <Notice tone="bad">{error.message}</Notice>}
      </div>
      <form className="row preview-composer" onSubmit={submit}>
        <IconButton label="Send an event" icon={Zap} onClick={() => setSignalling(true)} />
        <input
          autoFocus
          aria-label="Message"
          placeholder="Write as the customer"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <IconButton type="submit" label="Send" icon={SendHorizontal} disabled={give.isPending} />
      </form>
      {isSignalling && <EventDialog give={give.mutate} onClose={() => setSignalling(false)} />}
    </>
  );
}

const TALK = ["customer", "agent"];

function Story({ view, give, isBusy }: { view: View; give: (input: Input) => void; isBusy: boolean }) {
  const lines = view.story.filter(({ kind }) => kind !== "detail" && kind !== "step");
  const choices = lines.findLast(({ kind }) => TALK.includes(kind))?.choices ?? [];
  return (
    <>
      {lines.map(({ seq, kind, text }) => (
        <p key={seq} className={`${TALK.includes(kind) ? "preview-bubble" : "preview-aside"} is-${kind}`}>
          {text}
        </p>
      ))}
      {choices.length > 0 && (
        <div className="row wrap">
          {choices.map((message) => (
            <Button key={message} disabled={isBusy} onClick={() => give({ message })}>
              {message}
            </Button>
          ))}
        </div>
      )}
      {view.approvals.map(({ id, tool, args }) => (
        <div key={id} className="stack preview-approval">
          <p>
            Staff would be asked to approve <code>{tool}</code>
            {Object.entries(args).map(([name, value]) => `, ${name}: ${asText(value)}`)}.
          </p>
          <div className="row">
            <Button look="primary" disabled={isBusy} onClick={() => give({ approve: id })}>
              Approve
            </Button>
            <Button disabled={isBusy} onClick={() => give({ reject: id })}>
              Reject
            </Button>
          </div>
        </div>
      ))}
    </>
  );
}
