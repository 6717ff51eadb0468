import { useMutation } from "@tanstack/react-query";
import { send, useGet } from "../../../api/client";
import { sourcePath, type SourceText } from "../../../api/sources";
import { Button, Dialog, Loaded } from "../../../ui";
import { CodeEditor } from "../../../ui/code/CodeEditor";
import { draftPath, type OpenDraft } from "../api";
import { languageOf } from "../text/TextEditor";
import { useDraft, useDraftState } from "./draft";

export function Conflict({ onClose }: { onClose: () => void }) {
  const draft = useDraft();
  const mine = useDraftState((state) => state.text);
  const latest = useGet<SourceText>(sourcePath(draft.path));
  const keepMine = useMutation({ mutationFn: () => draft.save(latest.data?.latest), onSuccess: onClose });
  const takeTheirs = useMutation({
    mutationFn: async () => draft.reset(await send<OpenDraft>("GET", draftPath(draft.path))),
    onSuccess: onClose,
  });
  const language = languageOf(draft.path);
  const actions = (
    <>
      <Button look="danger" onClick={() => takeTheirs.mutate()}>
        Discard mine
      </Button>
      <Button look="primary" disabled={latest.isFetching || keepMine.isPending} onClick={() => keepMine.mutate()}>
        Save mine as the newest version
      </Button>
    </>
  );
  return (
    <Dialog wide title="Someone else has saved this" actions={actions} onClose={onClose}>
      <Loaded query={latest}>
        {({ author, version, text }) => (
          <>
            <p>
              {author} saved version {version} while you were editing. It stays in the history whatever you choose. You
              can copy from it into yours.
            </p>
            <div className="editor-conflict">
              <div className="stack">
                <h3>Theirs</h3>
                <CodeEditor readOnly label="Their version" language={language} value={text} />
              </div>
              <div className="stack">
                <h3>Yours</h3>
                <CodeEditor label="Your version" language={language} value={mine} onChange={draft.setText} />
              </div>
            </div>
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
