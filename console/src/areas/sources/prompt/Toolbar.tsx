import { useMutation } from "@tanstack/react-query";
import { Copy, EyeOff, ListChecks, SlidersHorizontal, TriangleAlert, WandSparkles } from "lucide-react";
import { useMay } from "../../../api/session";
import { Badge, Button, count, IconButton, Notice, toast } from "../../../ui";
import { ask } from "../api";
import { useDraft, useDraftState } from "../editor/draft";
import { changePrompt } from "./dialogs";

export function Toolbar({ onSettings }: { onSettings: () => void }) {
  const [draft, mayEdit] = [useDraft(), useMay("author")];
  const { outline, diagnostics } = useDraftState((state) => state.checked);
  const generate = useMutation({
    mutationFn: async () => {
      const before = draft.state.text;
      const { text, steps, notes } = await ask<{ text: string; steps: string[]; notes: string[] }>(
        draft.path,
        "steps",
        { text: before },
      );
      if (draft.state.text !== before)
        throw new Error("The prompt was edited meanwhile, so no steps were added. Try again.");
      if (steps.length === 0) return toast(["No steps were added.", ...notes].join(" "), "warn");
      draft.setText(text);
      toast([`Added ${count(steps.length, "step")}. Review each one's settings.`, ...notes].join(" "));
    },
  });
  const clear = useMutation({ mutationFn: () => changePrompt(draft, { change: "clear_hidden_steps" }) });
  const copy = useMutation({
    mutationFn: async () => {
      if (draft.state.checkedAt.text !== draft.state.text) await draft.check();
      const prompt = draft.state.checked.full_prompt;
      if (prompt === null) throw new Error("Correct the prompt's errors first.");
      if (!isSecureContext) throw new Error("The browser allows copying only over HTTPS. Open the console that way.");
      await navigator.clipboard.writeText(prompt);
      toast("Copied the prompt as the model reads it.");
    },
  });
  return (
    <>
      <div className="row wrap prompt-bar">
        <Badge tone="accent" icon={ListChecks}>
          {count(outline?.steps.length ?? 0, "step")}
        </Badge>
        {diagnostics.length > 0 && (
          <span className="row" title={diagnostics.map(({ message }) => message).join("\n")}>
            <Badge tone="warn" icon={TriangleAlert}>
              {diagnostics.length} to look at
            </Badge>
          </span>
        )}
        <span className="grow" />
        {mayEdit && (
          <Button look="quiet" icon={WandSparkles} disabled={generate.isPending} onClick={() => generate.mutate()}>
            {generate.isPending ? "Generating…" : "Generate steps"}
          </Button>
        )}
        <Button look="quiet" icon={Copy} onClick={() => copy.mutate()}>
          Copy full prompt
        </Button>
        <IconButton label="Agent settings" icon={SlidersHorizontal} onClick={onSettings} />
      </div>
      {outline && outline.hidden.length > 0 && (
        <div className="prompt-bar">
          <Notice tone="warn">
            <div className="row wrap">
              <span className="grow">
                These steps have no block any more, and still enforce: {outline.hidden.join(", ")}.
              </span>
              {mayEdit && (
                <Button icon={EyeOff} onClick={() => clear.mutate()}>
                  Clear hidden steps
                </Button>
              )}
            </div>
          </Notice>
        </div>
      )}
    </>
  );
}
