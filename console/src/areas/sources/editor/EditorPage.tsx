import { useMutation } from "@tanstack/react-query";
import { ChevronLeft, History, PencilLine, Play, Rocket } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { Link } from "wouter";
import { Problem, url, useGet } from "../../../api/client";
import { useMay } from "../../../api/session";
import { useSource } from "../../../api/sources";
import { Button, IconButton, Loaded, Page, Tabs, toast } from "../../../ui";
import { PublishDialog } from "../../releases/PublishDialog";
import { draftPath, formatOf, idOf, type OpenDraft } from "../api";
import { Standing } from "../list/SourceList";
import { Preview } from "../preview/Preview";
import { AgentTabs } from "../prompt/AgentTabs";
import { PromptEditor } from "../prompt/PromptEditor";
import { TextEditor } from "../text/TextEditor";
import { VisualEditor } from "../visual/VisualEditor";
import { Conflict } from "./Conflict";
import { Draft, DraftContext, isUnsaved, unsaved, useDraft, useDraftState } from "./draft";
import { Rename } from "./Rename";
import { StatusBar } from "./StatusBar";

const MODES = [
  ["visual", "Visual"],
  ["text", "Text"],
] as const;

export function EditorPage({ path }: { path: string }) {
  const opened = useGet<OpenDraft>(draftPath(path), { gcTime: 0, staleTime: Infinity });
  return <Loaded query={opened}>{(data) => <Opened path={path} opened={data} />}</Loaded>;
}

function Opened({ path, opened }: { path: string; opened: OpenDraft }) {
  const [draft] = useState(() => unsaved.get(path) ?? new Draft(path, opened));
  useEffect(
    () => () => {
      if (unsaved.has(path))
        toast(`${idOf(path)} is not saved. Your changes wait there until you close this tab.`, "warn");
    },
    [path],
  );
  return (
    <DraftContext value={draft}>
      <Editor />
    </DraftContext>
  );
}

function Editor() {
  const draft = useDraft();
  const { path } = draft;
  const format = formatOf(path);
  const mayEdit = useMay("author");
  const source = useSource(path).data;
  const hasChanges = useDraftState(isUnsaved);
  const [mode, setMode] = useState<"visual" | "text">(format === "article" ? "text" : "visual");
  const [dialog, setDialog] = useState<"publish" | "conflict" | "rename">();
  const [isPreviewing, setPreviewing] = useState(false);
  const close = () => setDialog(undefined);

  const save = useMutation({
    mutationFn: async (next?: "publish") => {
      if (isUnsaved(draft.state) || !next) await draft.save();
      return next;
    },
    onSuccess: (next) => next && setDialog(next),
    onError: (error) =>
      error instanceof Problem && error.status === 409 ? setDialog("conflict") : toast(error.message, "bad"),
    meta: { showsError: true },
  });
  const switchMode = useMutation({ mutationFn: (next: typeof mode) => draft.text().then(() => setMode(next)) });
  useSaveKey(() => mayEdit && !save.isPending && save.mutate(undefined));

  const actions = (
    <>
      {source && <Standing source={source} />}
      {format !== "article" && <Tabs label="Editor" options={MODES} value={mode} onChange={switchMode.mutate} />}
      <Link className="button quiet icon" href={url`/releases/history/${path}`} aria-label="History" title="History">
        <History aria-hidden />
      </Link>
      {mayEdit && (
        <>
          {format !== "article" && <IconButton label="Rename" icon={PencilLine} onClick={() => setDialog("rename")} />}
          <Button icon={Play} aria-pressed={isPreviewing} onClick={() => setPreviewing(!isPreviewing)}>
            Preview
          </Button>
          <Button title="Ctrl+S" disabled={!hasChanges || save.isPending} onClick={() => save.mutate(undefined)}>
            Save
          </Button>
          <Button look="primary" icon={Rocket} disabled={save.isPending} onClick={() => save.mutate("publish")}>
            Publish
          </Button>
        </>
      )}
    </>
  );
  const back = (
    <Link className="button quiet icon" href="/procedures" aria-label="All procedures" title="All procedures">
      <ChevronLeft aria-hidden />
    </Link>
  );
  return (
    <Page flush title={source?.name ?? idOf(path)} before={back} actions={actions}>
      <div className="editor">
        <div className="editor-main">
          {format === "prompt" && <AgentTabs />}
          {mode === "text" ? (
            <TextEditor />
          ) : format === "prompt" ? (
            <PromptEditor />
          ) : (
            <VisualEditor onText={() => setMode("text")} />
          )}
          <StatusBar />
        </div>
        {isPreviewing && <Preview onClose={() => setPreviewing(false)} />}
      </div>
      {dialog === "publish" && <PublishDialog paths={[path]} onClose={close} />}
      {dialog === "conflict" && <Conflict onClose={close} />}
      {dialog === "rename" && <Rename onClose={close} />}
    </Page>
  );
}

function useSaveKey(save: () => void) {
  const pressed = useEffectEvent((event: KeyboardEvent) => {
    if (!(event.ctrlKey || event.metaKey) || event.key !== "s") return;
    event.preventDefault();
    save();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => pressed(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}
