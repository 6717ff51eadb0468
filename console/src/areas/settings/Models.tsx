import { useMay } from "../../api/session";
import { Badge, Button, Card, Field } from "../../ui";
import { asPatch, type Model, type PromptName, type Readable } from "./api";
import { Form, useEdits } from "./forms";

type Use = "agent" | "checker";

const PROVIDERS = {
  openai: "OpenAI, or compatible",
  anthropic: "Anthropic",
  gemini: "Gemini",
  ollama: "Ollama",
  embedded: "Embedded",
};

const PROMPTS = [
  ["checklist", "Checklist prompt", "How the checker judges steps and conditions."],
  ["extraction", "Extraction prompt", "How it reads an agent's variables from the conversation."],
] as const;

/** A model may be written as its provider alone. */
function modelOf({ values }: Readable, use: Use): Model {
  const written = values.models?.[use] ?? {};
  return typeof written === "string" ? { provider: written } : written;
}

function patchOf(settings: Readable, use: Use, changes: object) {
  return { models: { [use]: { provider: modelOf(settings, use).provider, ...changes } } };
}

export function Models({ settings }: { settings: Readable }) {
  return (
    <>
      <Card title="Agent model" hint={`It talks to customers. Live now: ${settings.live_model}.`}>
        <Connection settings={settings} use="agent" unset="By the server's environment" />
      </Card>
      <Card title="Checker model" hint="It judges steps and conditions, so a small and quick one suits.">
        <Connection settings={settings} use="checker" unset="The agent's" />
      </Card>
      <Card title="Checker prompts">
        <Prompts settings={settings} />
      </Card>
    </>
  );
}

function Connection({ settings, use, unset }: { settings: Readable; use: Use; unset: string }) {
  const isAdmin = useMay("administer");
  const { provider, model, base_url, api_key } = modelOf(settings, use);
  const edits = useEdits({ provider: provider?.toLowerCase(), model, base_url, api_key });
  const isWrittenOut = !/^(\$\{\w*\}?|\$?)$/.test(edits.value("api_key"));
  return (
    <Form settings={settings} mayEdit={isAdmin} edits={edits} patch={patchOf(settings, use, asPatch(edits.changes))}>
      <Field label="Provider" hint={!isAdmin && "Only an admin changes a connection."}>
        <select {...edits.field("provider")}>
          <option value="">{unset}</option>
          {Object.entries(PROVIDERS).map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
      </Field>
      <Field label="Model">
        <input spellCheck={false} {...edits.field("model")} />
      </Field>
      <Field label="Address" hint="Leave it empty for the provider's own.">
        <input spellCheck={false} {...edits.field("base_url")} />
      </Field>
      <Field
        label="API key"
        hint="Write ${NAME} to read it from the server's environment. Versions keep what is typed."
      >
        <input type={isWrittenOut ? "password" : "text"} autoComplete="new-password" {...edits.field("api_key")} />
      </Field>
    </Form>
  );
}

function Prompts({ settings }: { settings: Readable }) {
  const mayEdit = useMay("author");
  const defaults = settings.default_prompts;
  const edits = useEdits({ ...defaults, ...modelOf(settings, "checker").prompts });
  const isOwn = (name: PromptName) => edits.value(name) !== defaults[name];
  const changed = PROMPTS.map(([name]) => name).filter((name) => name in edits.changes);
  const prompts = asPatch(Object.fromEntries(changed.map((name) => [name, isOwn(name) ? edits.value(name) : ""])));
  return (
    <Form settings={settings} mayEdit={mayEdit} edits={edits} patch={patchOf(settings, "checker", { prompts })}>
      {PROMPTS.map(([name, label, hint]) => (
        <div key={name} className="settings-prompt" role="group" aria-label={label}>
          <Field label={label} hint={hint}>
            <textarea rows={7} {...edits.field(name)} />
          </Field>
          <div className="row">
            <Badge tone={isOwn(name) ? "accent" : "neutral"}>{isOwn(name) ? "Your own" : "Default"}</Badge>
            {mayEdit && isOwn(name) && (
              <Button look="quiet" onClick={() => edits.set(name, defaults[name])}>
                Use default prompt
              </Button>
            )}
          </div>
        </div>
      ))}
    </Form>
  );
}
