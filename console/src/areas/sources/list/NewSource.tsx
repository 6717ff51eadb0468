import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useLocation } from "wouter";
import { saveSource } from "../../../api/sources";
import { Field } from "../../../ui";
import { editorOf } from "../api";
import { FormDialog } from "../forms/FormDialog";
import { TEMPLATES, type Template } from "./templates";

export function NewSource({ first = TEMPLATES[0], onClose }: { first?: Template; onClose: () => void }) {
  const [, navigate] = useLocation();
  const [title, setTitle] = useState("");
  const [template, setTemplate] = useState(first);
  const id = title
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
    ?.join("-");
  const create = useMutation({
    mutationFn: async () => {
      if (!id) throw new Error("A name needs a letter or a digit.");
      return saveSource(template.path(id), template.text(title.trim()), null).catch((error: { status?: number }) => {
        throw error.status === 409 ? new Error(`The name ${id} is taken. Choose another.`) : error;
      });
    },
    onSuccess: ({ path }) => navigate(editorOf(path)),
    meta: { showsError: true },
  });
  return (
    <FormDialog title="Write something new" action="Create" submit={create} onClose={onClose}>
      <Field label="Name" hint={id && `Saved as ${template.path(id)}`}>
        <input required maxLength={80} value={title} onChange={(event) => setTitle(event.target.value)} />
      </Field>
      <div role="radiogroup" aria-label="Start from" className="sources-templates">
        {TEMPLATES.map((it) => (
          <label key={it.name}>
            <input type="radio" name="template" checked={it === template} onChange={() => setTemplate(it)} />
            <span>
              {it.name}
              <span className="muted small">{it.hint}</span>
            </span>
          </label>
        ))}
      </div>
    </FormDialog>
  );
}
