import { useMutation } from "@tanstack/react-query";
import { BookOpen, Bot, ListOrdered, Plus, SearchX, Trash2, type LucideIcon } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { url } from "../../../api/client";
import { useMay } from "../../../api/session";
import { deleteSource, useSources, type Source } from "../../../api/sources";
import { Ago, Badge, Button, Empty, IconButton, Loaded, Page, toast } from "../../../ui";
import { editorOf } from "../api";
import { unsaved } from "../editor/draft";
import { FormDialog } from "../forms/FormDialog";
import { NewSource } from "./NewSource";

const GROUPS = [
  { kind: "procedure", title: "Procedures", icon: ListOrdered },
  { kind: "agent", title: "Agents", icon: Bot },
  { kind: "article", title: "Help articles", icon: BookOpen },
];
const AT_FIRST = 50;

export function SourceList() {
  const mayEdit = useMay("author");
  const [search, setSearch] = useState("");
  const [isAdding, setAdding] = useState(false);
  const words = search.toLowerCase().split(/\s+/);
  const matches = ({ name, path }: Source) => words.every((word) => `${name} ${path}`.toLowerCase().includes(word));
  const actions = (
    <>
      <div className="sources-search">
        <input
          type="search"
          aria-label="Search"
          placeholder="Search"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      </div>
      {mayEdit && (
        <Button look="primary" icon={Plus} onClick={() => setAdding(true)}>
          New
        </Button>
      )}
    </>
  );
  return (
    <Page title="Procedures" actions={actions}>
      <Loaded query={useSources()}>
        {(all) => {
          const groups = GROUPS.map((it) => ({
            ...it,
            sources: all.filter((source) => source.kind === it.kind && matches(source)),
          }));
          const filled = groups.filter(({ sources }) => sources.length > 0);
          if (filled.length > 0) return filled.map((group) => <Group key={group.kind} {...group} />);
          return (
            <Empty icon={search ? SearchX : ListOrdered} title={search ? "Nothing has that name" : "No procedures yet"}>
              {search ? "Try fewer words." : "A procedure is the steps that the agent follows for one kind of request."}
            </Empty>
          );
        }}
      </Loaded>
      {isAdding && <NewSource onClose={() => setAdding(false)} />}
    </Page>
  );
}

function Group({ title, icon: Icon, sources }: { title: string; icon: LucideIcon; sources: Source[] }) {
  const mayEdit = useMay("author");
  const [shown, setShown] = useState(AT_FIRST);
  const [doomed, setDoomed] = useState<Source>();
  return (
    <section className="sources-group" aria-label={title}>
      <h2>
        {title} <span className="muted">{sources.length.toLocaleString()}</span>
      </h2>
      <ul>
        {sources.slice(0, shown).map((source) => (
          <li key={source.path}>
            <Link href={source.deleted ? url`/releases/history/${source.path}` : editorOf(source.path)}>
              <Icon aria-hidden />
              <span className="truncate">{source.name}</span>
              <span className="muted small truncate sources-aside">{source.path}</span>
            </Link>
            <span className="muted small sources-aside">
              <Ago at={source.at} />
            </span>
            {unsaved.has(source.path) && <Badge tone="warn">Unsaved</Badge>}
            <Standing source={source} />
            {mayEdit && (
              <IconButton
                label={`Delete ${source.name}`}
                icon={Trash2}
                disabled={source.deleted}
                onClick={() => setDoomed(source)}
              />
            )}
          </li>
        ))}
      </ul>
      {sources.length > shown && <Button onClick={() => setShown(shown * 4)}>Show more</Button>}
      {doomed && <Delete source={doomed} onClose={() => setDoomed(undefined)} />}
    </section>
  );
}

export function Standing({ source }: { source: Source }) {
  if (source.deleted) return <Badge tone="bad">Deleted in draft</Badge>;
  return (
    <>
      {source.draft && <Badge tone="info">Draft</Badge>}
      {source.live !== null && <Badge tone="good">Live v{source.live}</Badge>}
    </>
  );
}

function Delete({ source, onClose }: { source: Source; onClose: () => void }) {
  const remove = useMutation({
    mutationFn: () => deleteSource(source.path, source.latest),
    onSuccess: () => {
      unsaved.delete(source.path);
      toast(`Deleted ${source.name}.`);
      onClose();
    },
    meta: { showsError: true },
  });
  return (
    <FormDialog title={`Delete ${source.name}?`} action="Delete" submit={remove} onClose={onClose}>
      <p>{source.live !== null && "It stays live until you publish. "}Its history is kept, so you can restore it.</p>
    </FormDialog>
  );
}
