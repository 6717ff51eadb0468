import { useMutation } from "@tanstack/react-query";
import { send, useGet } from "../../api/client";
import { refreshSources } from "../../api/sources";

export type PromptName = "checklist" | "extraction";

export interface Model {
  provider?: string;
  model?: string;
  base_url?: string;
  api_key?: string;
  timeout?: string;
  prompts?: Partial<Record<PromptName, string>>;
}

export type Guidance = string | { text?: string; audience?: string | { rule?: string; audience?: string } };

/** `stepwell.yaml` as it is written, with its short forms. */
export interface Values {
  name?: string;
  currency?: string;
  timezone?: string;
  routing?: { clarify_below?: number };
  audiences?: Record<string, string | { rule: string }>;
  guidance?: Guidance | Guidance[];
  models?: { agent?: Model | string; checker?: Model | string };
}

export interface Settings {
  path: string;
  version: number | null;
  draft: boolean;
  values: Values | null;
  live_model: string;
  default_prompts: Record<PromptName, string>;
}

export type Readable = Settings & { values: Values };

export const useSettings = () => useGet<Settings>("/v1/settings");

/** Saves a JSON merge patch as a draft. Its form shows the error. */
export function useChange({ version }: Settings, onSaved?: () => void) {
  return useMutation({
    mutationFn: (patch: object) => send("PATCH", "/v1/settings", { base: version, patch }),
    meta: { showsError: true },
    onSettled: refreshSources,
    onSuccess: onSaved,
  });
}

/** The edited fields as a patch, in which an empty one is removed. */
export function asPatch(edits: Partial<Record<string, string>>): Record<string, string | null> {
  return Object.fromEntries(Object.entries(edits).map(([key, value]) => [key, value?.trim() || null]));
}
