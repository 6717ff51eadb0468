import { GripVertical, Plus, SlidersHorizontal } from "lucide-react";
import { memo, type DragEvent, type KeyboardEvent } from "react";
import { asText, isRecord, type Block } from "../api";
import { Margin } from "../editor/Margin";
import { Findings } from "../editor/StatusBar";
import { focusBeside, useEditing, type Editing } from "./editing";
import { settingsOf } from "./fields";
import { kindOf, KINDS, make, newArm } from "./kinds";
import { Line } from "./Line";
import { useNotes } from "./notes";
import { SETTINGS } from "./settings";
import { blankStep, holdsOf, isBlank, slotOf, type Holds, type Slot } from "./tree";

/** The list under one key of a block, and the ways to add to it. */
export function Blocks({ parent, name, within }: { parent: Block; name: string; within?: Holds }) {
  const editing = useEditing();
  const [blocks, holds] = [parent.lists[name] ?? [], holdsOf(parent, name, within)];
  const end: Slot = { parent, key: name, index: blocks.length, holds };
  const hasElse = blocks.at(-1)?.kind === "else";
  const adders: [string, () => void][] = [];
  if (holds === "arms" || holds === "tool arms") {
    adders.push(["Else if", () => editing.add({ ...end, index: end.index - Number(hasElse) }, newArm("if", holds))]);
    if (!hasElse) adders.push(["Else", () => editing.add(end, newArm("else", holds))]);
  } else if (holds === "tools") {
    for (const [kind, it] of Object.entries(KINDS))
      if (it.holder === holds) adders.push([it.name, () => editing.add(end, make(kind))]);
  } else if (holds !== "sections" && (blocks.length === 0 || parent.kind === "section" || holds === "lines")) {
    adders.push(["Add a step", () => editing.add(end, blankStep(holds))]);
  }
  return (
    <div className={`blocks holds-${holds.replace(" ", "-")}`}>
      {name === "otherwise" && <p className="block-otherwise">If this fails</p>}
      {blocks.map((block, index) => (
        <BlockView key={block.id} block={block} holds={holds} isFirst={index === 0} />
      ))}
      {!editing.readOnly && adders.length > 0 && (
        <div className="blocks-add" {...dropTarget(editing, () => end)}>
          {adders.map(([label, add]) => (
            <button key={label} type="button" onClick={add}>
              <Plus aria-hidden />
              {label}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}

const BlockView = memo(function BlockView({ block, holds, isFirst }: { block: Block; holds: Holds; isFirst: boolean }) {
  const editing = useEditing();
  const { findings, margin } = useNotes(block.id);
  const { name } = kindOf(block);
  const isHeadless = block.kind === "decide" || block.kind === "branch";
  // A new procedure opens on an invitation, and not on the error that it has no steps.
  const isUnwritten = block.kind === "section" && block.lists.steps?.every(isBlank);
  const beside = (isBelow: boolean) => {
    const slot = slotOf(editing.root, block.id);
    return slot && { ...slot, index: slot.index + Number(isBelow) };
  };
  const dragStart = (event: DragEvent) => {
    editing.dragged = block.id;
    event.dataTransfer.setData("application/x-stepwell-block", name);
    event.dataTransfer.setDragImage(event.currentTarget.closest(".block") ?? event.currentTarget, 0, 0);
  };
  return (
    <div className={`block block-${block.kind}`} data-block={block.id}>
      {block.comments && <p className="block-comment">{block.comments.join("\n")}</p>}
      <div
        className={isHeadless ? "block-row is-headless" : "block-row"}
        onKeyDown={(event) => pressed(event, editing, block.id)}
        {...dropTarget(editing, beside, holds)}
      >
        {!editing.readOnly && (
          <span
            className="block-grip"
            title="Drag to move, or press Alt with an arrow key"
            draggable
            onDragStart={dragStart}
            onDragEnd={() => (editing.dragged = undefined)}
          >
            <GripVertical aria-hidden />
          </span>
        )}
        {isHeadless ? <span className="block-kind">{name}</span> : <Line block={block} isFirst={isFirst} />}
        <span className="block-tools">
          <button
            type="button"
            className="button quiet icon"
            aria-label={`${name} settings`}
            title="Settings"
            onClick={() => editing.openSettings(block.id)}
          >
            <SlidersHorizontal aria-hidden />
          </button>
          <Margin notes={margin} />
        </span>
      </div>
      <Summary block={block} />
      {!isUnwritten && <Findings findings={findings} />}
      {Object.keys(block.lists).map((key) => (
        <Blocks key={key} parent={block} name={key} within={holds} />
      ))}
    </div>
  );
});

/** The settings that are not on the block's line. */
function Summary({ block }: { block: Block }) {
  const values = settingsOf(block);
  const set = (SETTINGS[block.kind] ?? []).filter(
    ({ key }) => key !== block.kind && key !== kindOf(block).field && key in values,
  );
  const brief = (value: unknown, type?: string): string => {
    if (Array.isArray(value)) return value.map(asText).join(" · ");
    if (!isRecord(value)) return value === true ? "yes" : value === false ? "no" : asText(value);
    return Object.entries(value)
      .map(([key, it]) => (type === "parameters" ? key : type === "condition" ? brief(it) : `${key} ${brief(it)}`))
      .join(", ");
  };
  if (set.length === 0) return null;
  return (
    <p className="block-settings">
      {set.map(({ key, label, type }) => (
        <span key={key} className="truncate">
          {label}: <span>{brief(values[key], type)}</span>
        </span>
      ))}
    </p>
  );
}

function dropTarget(editing: Editing, slot: (isBelow: boolean) => Slot | undefined, holds = slot(false)?.holds) {
  const isBelow = ({ currentTarget, clientY }: DragEvent) => {
    const { top, height } = currentTarget.getBoundingClientRect();
    return clientY > top + height / 2;
  };
  const clear = (event: DragEvent<HTMLElement>) => delete event.currentTarget.dataset.drop;
  return {
    onDragOver(event: DragEvent<HTMLElement>) {
      if (editing.dragged === undefined || slotOf(editing.root, editing.dragged)?.holds !== holds) return;
      event.preventDefault();
      event.currentTarget.dataset.drop = isBelow(event) ? "below" : "above";
    },
    onDragLeave: clear,
    onDrop(event: DragEvent<HTMLElement>) {
      const to = slot(isBelow(event));
      clear(event);
      if (to) editing.drop(to);
    },
  };
}

/** The keys of a document. Inside wrapped text, the arrows first go to its edge. */
export function pressed(event: KeyboardEvent, editing: Editing, id: number) {
  const { key, target, altKey, shiftKey } = event;
  if (event.nativeEvent.isComposing || shiftKey || !(target instanceof HTMLElement) || !target.dataset.stop) return;
  const text = target instanceof HTMLTextAreaElement ? target : undefined;
  const caret = text?.selectionStart;
  const by = key === "ArrowDown" ? 1 : key === "ArrowUp" ? -1 : undefined;
  const isOneLine = !text || text.offsetHeight < 2 * parseFloat(getComputedStyle(text).lineHeight);
  if (by && altKey) editing.nudge(id, by);
  else if (by && (isOneLine || caret === (by > 0 ? text.value.length : 0))) focusBeside(id, by);
  else if (key === "Enter") editing.enter(id, caret);
  else if (key === "Backspace" && !text?.selectionEnd) editing.backspace(id);
  else return;
  event.preventDefault();
}
