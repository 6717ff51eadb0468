import { useMutation, useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useState } from "react";
import { useMay } from "../../api/session";
import { saveSource } from "../../api/sources";
import { Button, Dialog, Field, Loaded, Notice, toast } from "../../ui";
import { conversationPath } from "./api";

async function read(address: string): Promise<string> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`The server answered with status ${response.status}.`);
  return response.text();
}

export function SaveScenario({ id, onClose }: { id: string; onClose: () => void }) {
  const address = `${conversationPath(id)}/export?format=scenario`;
  const scenario = useQuery({ queryKey: ["scenario", id], queryFn: () => read(address), gcTime: 0 });
  const [path, setPath] = useState(`tests/conversation-${id.replace(/[^a-z0-9]+/gi, "-").slice(-12)}.yaml`);
  const save = useMutation({
    mutationFn: () => saveSource(path, scenario.data ?? "", null),
    meta: { showsError: true },
    onSuccess: () => {
      toast(`Saved ${path} as a draft.`);
      onClose();
    },
  });
  const maySave = useMay("author");
  const actions = (
    <>
      <a className="button" href={address} download>
        <Download aria-hidden /> Download
      </a>
      {maySave && (
        <Button look="primary" disabled={!scenario.data || save.isPending} onClick={() => save.mutate()}>
          Save as a draft
        </Button>
      )}
    </>
  );
  return (
    <Dialog title="Save as scenario" wide actions={actions} onClose={onClose}>
      <p className="muted">
        A scenario plays this conversation again as a test. It holds the customer's own words and details, so take out
        what should not be kept.
      </p>
      {maySave && (
        <Field label="File">
          <input value={path} onChange={(event) => setPath(event.target.value)} />
        </Field>
      )}
      {save.error && <Notice tone="bad">{save.error.message}</Notice>}
      <Loaded query={scenario}>{(text) => <pre className="talk-scenario">{text}</pre>}</Loaded>
    </Dialog>
  );
}
