import "./visual.css";
import { useQuery } from "@tanstack/react-query";
import { FileCode, Redo2, SlidersHorizontal, Undo2 } from "lucide-react";
import { useState, type KeyboardEvent } from "react";
import { useMay } from "../../../api/session";
import { Button, Empty, IconButton, Loaded, Loading } from "../../../ui";
import { asText, withField, type Block } from "../api";
import { useDraft, useDraftState } from "../editor/draft";
import { Findings } from "../editor/StatusBar";
import { Blocks, pressed } from "./Blocks";
import { BlockSettings } from "./BlockSettings";
import { Editing, EditingContext, useEditing } from "./editing";
import { useNotes } from "./notes";
import { blockAt, slotOf } from "./tree";
import { Words } from "./Words";

export function VisualEditor({ onText }: { onText: () => void }) {
  const visual = useDraftState((state) => state.visual);
  const reason = useDraftState((state) => state.reason);
  return (
    <div className="visual">
      {visual ? (
        <Document key={visual.base} root={visual.root} />
      ) : reason ? (
        <Empty
          icon={FileCode}
          title="This has no blocks yet"
          action={<Button onClick={onText}>Edit it as text</Button>}
        >
          {reason}
        </Empty>
      ) : (
        <Reading />
      )}
    </div>
  );
}

function Reading() {
  const draft = useDraft();
  const queryKey = ["blocks", draft.path, useDraftState((state) => state.text)];
  const reading = useQuery({ queryKey, queryFn: () => draft.readBlocks().then(() => null), gcTime: 0 });
  return <Loaded query={reading}>{() => <Loading />}</Loaded>;
}

function Document({ root }: { root: Block }) {
  const [draft, mayEdit] = [useDraft(), useMay("author")];
  const [opened, setOpened] = useState<number>();
  const [editing] = useState(() => new Editing(draft, !mayEdit, setOpened));
  const slot = opened === undefined ? undefined : slotOf(root, opened);
  const inDialog = opened === root.id ? root : slot && blockAt(slot);
  const travel = (event: KeyboardEvent) => {
    const key = event.key.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || (key !== "z" && key !== "y")) return;
    event.preventDefault();
    editing.travel(key === "y" || event.shiftKey ? "redo" : "undo");
  };
  return (
    <EditingContext value={editing}>
      <div className="visual-page" tabIndex={-1} onKeyDown={travel}>
        <Header root={root} />
        {Object.keys(root.lists).map((key) => (
          <Blocks key={key} parent={root} name={key} />
        ))}
      </div>
      {inDialog && <BlockSettings block={inDialog} onClose={() => setOpened(undefined)} />}
    </EditingContext>
  );
}

function Header({ root }: { root: Block }) {
  const editing = useEditing();
  const field = (key: string) => ({
    value: asText(root.fields[key]),
    onChange: (words: string) =>
      editing.type(root.id, (it) => ({
        ...it,
        fields: withField(it.fields, key, key === "head" ? words : words || undefined),
      })),
  });
  const isPlain = "steps" in root.lists;
  return (
    <div className="visual-header" data-block={root.id} onKeyDown={(event) => pressed(event, editing, root.id)}>
      <div className="row">
        {isPlain ? (
          <Words multiline label="Heading" placeholder="Procedure: its name" {...field("head")} />
        ) : (
          <Words label="Name" placeholder="Name this procedure" className="visual-title" {...field("name")} />
        )}
        {!editing.readOnly && <IconButton label="Undo" icon={Undo2} onClick={() => editing.travel("undo")} />}
        {!editing.readOnly && <IconButton label="Redo" icon={Redo2} onClick={() => editing.travel("redo")} />}
      </div>
      {!isPlain && (
        <div className="row">
          <span className="block-kind">Starts when</span>
          <Words label="Trigger" placeholder={startOf(root)} {...field("trigger")} />
          <IconButton label="When it starts" icon={SlidersHorizontal} onClick={() => editing.openSettings(root.id)} />
        </div>
      )}
      <Findings findings={useNotes(root.id).findings} />
    </div>
  );
}

function startOf({ fields: { starts, description } }: Block): string {
  if (starts === "first_message") return "the first message comes";
  if (starts === "never") return "another procedure runs it";
  return typeof starts === "object" ? "its timer or event comes" : asText(description) || "the customer asks for…";
}
