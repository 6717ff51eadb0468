import { ArrowLeft, Download, FlaskConical, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { url } from "../../api/client";
import { useMay } from "../../api/session";
import { Button, count, Loaded, Notice, Page, Switch, Tabs } from "../../ui";
import { Composer } from "../inbox/Composer";
import { conversationPath, useConversation, useStory, type Conversation, type Told } from "./api";
import { Chat } from "./Chat";
import { Erase } from "./Erase";
import { Path } from "./Path";
import { SaveScenario } from "./SaveScenario";
import { Story } from "./Story";
import { customerName, Facts, StatusBadge } from "./words";

const VIEWS = [
  ["story", "Story"],
  ["chat", "Chat"],
] as const;

export function Detail({ id }: { id: string }) {
  const conversation = useConversation(id);
  const story = useStory(id);
  const [saving, setSaving] = useState(false);
  const [erasing, setErasing] = useState(false);
  const mayErase = useMay("administer");
  const back = (
    <Link className="button quiet icon" href="/conversations" aria-label="All conversations">
      <ArrowLeft aria-hidden />
    </Link>
  );
  const actions = conversation.data && (
    <>
      <StatusBadge status={conversation.data.status} />
      <div className="row">
        <Button icon={FlaskConical} onClick={() => setSaving(true)}>
          Save as scenario
        </Button>
        <a className="button" href={`${conversationPath(id)}/export`} download>
          <Download aria-hidden /> JSONL
        </a>
        {mayErase && (
          <Button look="danger" icon={Trash2} onClick={() => setErasing(true)}>
            Erase
          </Button>
        )}
      </div>
    </>
  );
  const title = conversation.data ? customerName(conversation.data.customer) : "Conversation";
  return (
    <Page title={title} before={back} actions={actions} flush>
      <Loaded query={conversation}>
        {(conversation) => <Loaded query={story}>{(told) => <Panes conversation={conversation} told={told} />}</Loaded>}
      </Loaded>
      {saving && <SaveScenario id={id} onClose={() => setSaving(false)} />}
      {erasing && conversation.data && <Erase conversation={conversation.data} onClose={() => setErasing(false)} />}
    </Page>
  );
}

function Panes({ conversation, told }: { conversation: Conversation; told: Told }) {
  const [view, setView] = useState<"story" | "chat">("story");
  const [reasons, setReasons] = useState(true);
  const [marked, setMarked] = useState<number>();
  const maySupervise = useMay("supervise");
  const { id, channel, customer, variables } = conversation;
  const pick = (seq: number) => {
    setView("story");
    setMarked(seq);
  };
  return (
    <div className="talk-panes">
      <div className="talk-main">
        <div className="talk-bar row wrap">
          <Tabs label="View" options={VIEWS} value={view} onChange={setView} />
          <span className="grow" />
          {view === "story" && <Switch label="Show the reasons" checked={reasons} onChange={setReasons} />}
        </div>
        {view === "chat" && <Chat conversation={conversation} />}
        {view === "chat" && maySupervise && <Composer conversation={conversation} />}
        {view === "story" && (
          <div className="talk-story" tabIndex={0}>
            <Story entries={told.entries.filter(({ kind }) => reasons || kind !== "detail")} marked={marked} />
          </div>
        )}
      </div>
      <aside className="talk-side" aria-label="The path taken" tabIndex={0}>
        {told.tasks.length > 0 && (
          <Notice tone="warn">
            This conversation has {count(told.tasks.length, "item")} in <Link href={url`/inbox/${id}`}>the inbox</Link>.
          </Notice>
        )}
        {told.runs.length === 0 && <p className="muted">No procedure has run in this conversation.</p>}
        {told.runs.map((run, index) => (
          <Path key={index} run={run} onPick={pick} />
        ))}
        <Group title="Variables" values={variables} />
        <Group title="Customer" values={customer} />
        <Group title="Conversation" values={{ id, channel, models: told.cost }} />
      </aside>
    </div>
  );
}

function Group({ title, values }: { title: string; values: Conversation["customer"] }) {
  if (Object.keys(values).length === 0) return null;
  return (
    <section>
      <h2>{title}</h2>
      <Facts values={values} />
    </section>
  );
}
