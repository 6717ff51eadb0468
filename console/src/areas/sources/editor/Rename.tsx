import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useLocation } from "wouter";
import { refreshSources } from "../../../api/sources";
import { count, Field, toast } from "../../../ui";
import { ask, editorOf, idOf } from "../api";
import { FormDialog } from "../forms/FormDialog";
import { useDraft, type Draft } from "./draft";

/** Saves the draft, and then renames it or one of its checklists in every file. Gives the draft's path. */
export async function renameEverywhere(draft: Draft, to: string, checklist?: string): Promise<string> {
  await draft.save();
  const body = { to, checklist, base: draft.state.saved.version };
  const { path, changed } = await ask<{ path: string; changed: string[] }>(draft.path, "rename", body);
  void refreshSources();
  toast(changed.length > 0 ? `Renamed, here and in ${count(changed.length, "other file")}.` : "Renamed.");
  return path;
}

export function Rename({ onClose }: { onClose: () => void }) {
  const draft = useDraft();
  const [, navigate] = useLocation();
  const [id, setId] = useState(idOf(draft.path));
  const rename = useMutation({
    mutationFn: async () => {
      if (id.trim() !== idOf(draft.path))
        navigate(editorOf(await renameEverywhere(draft, id.trim())), { replace: true });
    },
    onSuccess: onClose,
    meta: { showsError: true },
  });
  return (
    <FormDialog title="Rename" action="Save and rename" submit={rename} onClose={onClose}>
      <Field label="Id" hint="Every procedure, prompt, tool and test that refers to it is updated in its draft.">
        <input required value={id} onChange={(event) => setId(event.target.value)} />
      </Field>
    </FormDialog>
  );
}
