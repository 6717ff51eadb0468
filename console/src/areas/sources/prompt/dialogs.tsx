import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { send } from "../../../api/client";
import { Field } from "../../../ui";
import { ask, asText, draftPath, withField, type Fields, type Marker, type OpenDraft, type Outline } from "../api";
import { useDraft, useNames, type Draft } from "../editor/draft";
import { renameEverywhere } from "../editor/Rename";
import { PREDICATES } from "../forms/Condition";
import { FormDialog } from "../forms/FormDialog";
import { Settings, type Setting } from "../forms/Settings";

export async function changePrompt(draft: Draft, change: Fields) {
  const { text } = await ask<{ text: string }>(draft.path, "settings", { text: draft.state.text, ...change });
  draft.setText(text);
  await draft.check();
}

function useApply(apply: () => Promise<void>, onSuccess: () => void) {
  return useMutation({ mutationFn: apply, onSuccess, meta: { showsError: true } });
}

const APPLIES: Setting = { key: "applies_when", label: "Applies when", type: "condition", usual: "Always" };
const STEP: Setting[] = [
  {
    key: "done_when",
    label: "Done when",
    type: "condition",
    usual: "Automatic",
    ways: ["tool", ...PREDICATES, "accepted", "component", "event"],
  },
  APPLIES,
  { key: "in_order", label: "In order", type: "flag", usual: true, hint: "It needs every step above it." },
];
const ON_TIMEOUT: Setting = {
  key: "on_timeout",
  label: "If the checker cannot answer in time",
  usual: "block",
  choices: { block: "Block the call", allow: "Allow the call" },
};
const RETRIES: Setting[] = [
  { key: "attempts", label: "Attempts", type: "count", usual: "3" },
  { key: "on_empty", label: "If a look-up finds nothing", hint: "What the agent is told." },
];

type Props = { marker: Marker; outline: Outline; onClose: () => void };

export function StepDialog({ marker, index, outline, onClose }: Props & { index: number }) {
  const draft = useDraft();
  const [title, setTitle] = useState(marker.name);
  const [settings, setSettings] = useState<Fields>({ ...outline.step_settings[marker.id] });
  const apply = useApply(() => changePrompt(draft, { change: "step", index, title, settings }), onClose);
  const writes = useNames().tools.some(({ name, writes }) => writes && marker.tools.includes(name));
  const lock: Setting = {
    key: "irreversible",
    label: "Irreversible",
    type: "flag",
    usual: writes,
    hint: "Its tool stays locked until the steps that it needs are done.",
  };
  const forTools =
    marker.tools.length === 0 ? [] : [lock, ...((settings.irreversible ?? writes) ? [ON_TIMEOUT] : []), ...RETRIES];
  const after = [settings.after ?? []].flat().map(asText);
  const toggle = (id: string) => {
    const next = after.includes(id) ? after.filter((it) => it !== id) : [...after, id];
    setSettings(withField(settings, "after", next.length > 0 ? next : undefined));
  };
  return (
    <FormDialog title="Step settings" submit={apply} onClose={onClose}>
      <Field label="Title" hint="Short, and a command. The step's id comes from it.">
        <input
          required
          value={title}
          onFocus={(event) => event.target.select()}
          onChange={(event) => setTitle(event.target.value)}
        />
      </Field>
      <Settings settings={[...STEP, ...forTools]} values={settings} onChange={setSettings} />
      {(settings.in_order === false || after.length > 0) && (
        <div className="field" role="group" aria-label="It still needs">
          <span className="sources-label">It still needs</span>
          {outline.steps
            .filter((step) => step !== marker)
            .map(({ id, name }) => (
              <label key={id} className="row">
                <input type="checkbox" checked={after.includes(id)} onChange={() => toggle(id)} />
                {name}
              </label>
            ))}
        </div>
      )}
    </FormDialog>
  );
}

const PROCEDURE: Setting[] = [
  { key: "description", label: "Description", hint: "The model reads it when it decides which procedure to follow." },
  APPLIES,
  { key: "enabled", label: "Enabled", type: "flag", usual: true },
  {
    key: "checker",
    label: "Background checker",
    type: "flag",
    usual: true,
    hint: "It judges the steps that are only talk.",
  },
];

export function ProcedureDialog({ marker: { name, id }, outline, onClose }: Props) {
  const draft = useDraft();
  const [to, setTo] = useState(name);
  const [settings, setSettings] = useState<Fields>({ ...outline.procedure_settings[id] });
  const isShared = draft.state.checked.shared.includes(name);
  const apply = useApply(async () => {
    await changePrompt(draft, { change: "procedure", name, to: isShared ? name : to, settings });
    if (!isShared || to.trim() === name) return;
    await renameEverywhere(draft, to.trim(), name);
    draft.reset(await send<OpenDraft>("GET", draftPath(draft.path)));
  }, onClose);
  return (
    <FormDialog title="Procedure settings" submit={apply} onClose={onClose}>
      <Field
        label="Name"
        hint={
          isShared
            ? "Other agents refer to it. A new name saves this prompt and theirs."
            : "Every reference to it follows a new name."
        }
      >
        <input
          required
          value={to}
          onFocus={(event) => event.target.select()}
          onChange={(event) => setTo(event.target.value)}
        />
      </Field>
      <Settings settings={PROCEDURE} values={settings} onChange={setSettings} />
    </FormDialog>
  );
}

const AGENT: Setting[] = [
  { key: "description", label: "Description", hint: "Other agents read it when they decide to hand over." },
  { key: "variables", label: "Variables to read from the conversation", type: "parameters" },
];

export function AgentDialog({ outline, onClose }: { outline: Outline; onClose: () => void }) {
  const draft = useDraft();
  const [settings, setSettings] = useState(outline.agent);
  return (
    <FormDialog
      title="Agent settings"
      submit={useApply(() => changePrompt(draft, { change: "agent", settings }), onClose)}
      onClose={onClose}
    >
      <Settings settings={AGENT} values={settings} onChange={setSettings} />
    </FormDialog>
  );
}
