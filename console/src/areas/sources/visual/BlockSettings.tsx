import { ArrowDown, ArrowUp, Trash2 } from "lucide-react";
import { useState } from "react";
import { Button, Switch } from "../../../ui";
import type { Block, Fields } from "../api";
import { useNames } from "../editor/draft";
import { FormDialog } from "../forms/FormDialog";
import { Settings } from "../forms/Settings";
import { useEditing } from "./editing";
import { settingsOf, withSetting, wordsOf } from "./fields";
import { kindOf } from "./kinds";
import { CAN_FAIL, GATE_SETTINGS, SETTINGS } from "./settings";
import { blankStep } from "./tree";

export function BlockSettings({ block, onClose }: { block: Block; onClose: () => void }) {
  const editing = useEditing();
  const [before] = useState(() => settingsOf(block));
  const [values, setValues] = useState<Fields>(before);
  const [hasOtherwise, setOtherwise] = useState("otherwise" in block.lists);
  const isRoot = block.kind === "procedure";
  const settings = "gate" in before ? GATE_SETTINGS : (SETTINGS[block.kind] ?? []);
  const tools = useNames().tools.filter(({ name }) => wordsOf(block).includes(name));

  const applied = (old: Block): Block => {
    const edited = settings.filter(({ key }) => values[key] !== before[key]);
    const next = edited.reduce(
      (it, { key }) => withSetting(it, key, values[key] ?? (key === it.kind ? {} : undefined)),
      old,
    );
    const { otherwise = [blankStep()], ...lists } = next.lists;
    return { ...next, lists: hasOtherwise ? { ...lists, otherwise } : lists };
  };
  const apply = (then?: () => void) => {
    editing.change(block.id, applied);
    onClose();
    then?.();
  };
  return (
    <FormDialog
      title={isRoot ? "When it starts" : block.kind === "if" ? "Condition" : kindOf(block).name}
      submit={{ mutate: apply }}
      onClose={onClose}
    >
      <Settings
        settings={settings}
        values={values}
        onChange={setValues}
        parameters={tools.flatMap((tool) => tool.parameters ?? [])}
      />
      {CAN_FAIL.includes(block.kind) && (
        <Switch label="Give it steps to run if it fails" checked={hasOtherwise} onChange={setOtherwise} />
      )}
      {!isRoot && !editing.readOnly && (
        <div className="row wrap block-actions">
          <Button icon={ArrowUp} onClick={() => apply(() => editing.nudge(block.id, -1))}>
            Move up
          </Button>
          <Button icon={ArrowDown} onClick={() => apply(() => editing.nudge(block.id, 1))}>
            Move down
          </Button>
          <Button look="danger" icon={Trash2} onClick={() => apply(() => editing.remove(block.id))}>
            Delete
          </Button>
        </div>
      )}
    </FormDialog>
  );
}
