import { Plus } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { useMay } from "../../../api/session";
import { useSources } from "../../../api/sources";
import { IconButton, Tabs } from "../../../ui";
import { editorOf, idOf } from "../api";
import { useDraft } from "../editor/draft";
import { NewSource } from "../list/NewSource";
import { TEMPLATES } from "../list/templates";

export function AgentTabs() {
  const [, navigate] = useLocation();
  const [isAdding, setAdding] = useState(false);
  const agents = (useSources().data ?? []).filter(({ kind, deleted }) => kind === "agent" && !deleted);
  const tabs = agents
    .map(({ path }) => [path, idOf(path)] as const)
    .sort(([, a], [, b]) => Number(b === "main") - Number(a === "main"));
  return (
    <div className="row prompt-bar">
      <Tabs label="Agents" options={tabs} value={useDraft().path} onChange={(path) => navigate(editorOf(path))} />
      {useMay("author") && <IconButton label="Add a subagent" icon={Plus} onClick={() => setAdding(true)} />}
      {isAdding && (
        <NewSource first={TEMPLATES.find(({ name }) => name === "Agent")} onClose={() => setAdding(false)} />
      )}
    </div>
  );
}
