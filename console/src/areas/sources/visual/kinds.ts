import {
  AlignLeft,
  CircleDot,
  CircleStop,
  Code,
  CornerDownRight,
  Hash,
  Hourglass,
  Link,
  MessageSquare,
  PanelTop,
  Play,
  Repeat,
  ShieldCheck,
  Shuffle,
  Sparkles,
  Split,
  StickyNote,
  UserRound,
  Variable,
  Wrench,
  type LucideIcon,
} from "lucide-react";
import type { Block, Names } from "../api";
import { blankStep, newBlock, type Holds } from "./tree";

export interface Kind {
  name: string;
  hint: string;
  icon: LucideIcon;
  /** The list whose menu offers it. */
  holder?: Holds;
  /** The field that its line shows; the kind's own key by default. */
  field?: string;
  placeholder?: string;
  names?: keyof Names;
  isCode?: boolean;
  make?: () => Block;
}

export const newArm = (kind: "if" | "else", holds: Holds) => {
  const body = holds === "arms" ? [blankStep()] : [];
  return newBlock(kind, kind === "if" ? { if: "" } : {}, {
    [kind === "else" ? "else" : holds === "arms" ? "then" : "tools"]: body,
  });
};
const newTool = () => newBlock("tool", { name: "" }, { then: [blankStep()] });
const step = (name: string, icon: LucideIcon, hint: string, more: Partial<Kind> = {}): Kind => ({
  name,
  icon,
  hint,
  holder: "steps",
  ...more,
});

export const KINDS: Record<string, Kind> = {
  do: step("Instruction", AlignLeft, "Tell the agent what to do", {
    placeholder: "Write an instruction. Type / for a block, @ for a tool",
  }),
  decide: step("Condition", Split, "If, else if, else", {
    make: () => newBlock("decide", {}, { decide: [newArm("if", "arms"), newArm("else", "arms")] }),
  }),
  section: { name: "Section", icon: Hash, hint: "A place to jump to", field: "name", placeholder: "Name this section" },
  goto: step("Go to", CornerDownRight, "Jump to a section or a step", {
    names: "targets",
    placeholder: "Which section?",
  }),
  run: step("Run", Play, "Run a procedure and come back", { names: "procedures", placeholder: "Which procedure?" }),
  escalate: step("Escalate", UserRound, "Hand the conversation to staff", {
    field: "team",
    placeholder: "To any team",
    make: () => newBlock("escalate", { escalate: true }),
  }),
  switch: step("Switch", Shuffle, "Move to another procedure for good", {
    names: "procedures",
    placeholder: "Which procedure?",
  }),
  end: step("End", CircleStop, "Finish the procedure here", { make: () => newBlock("end", { end: true }) }),
  checkpoint: step("Checkpoint", ShieldCheck, "Wait for a yes before the next write", {
    make: () => newBlock("checkpoint", { checkpoint: "customer" }),
  }),
  prompt: step("Prompt step", Sparkles, "The model picks one way on", {
    placeholder: "What should the model decide?",
    make: () => newBlock("prompt", { prompt: "" }, { tools: [newTool()] }),
  }),
  say: step("Say", MessageSquare, "Send exactly these words", { field: "text", placeholder: "The exact words" }),
  note: step("Note", StickyNote, "Add a note to the case", { placeholder: "What staff should know" }),
  set: step("Set", Variable, "Give variables a value", { make: () => newBlock("set", { set: {} }) }),
  call: step("Call", Wrench, "Call a tool", { names: "tools", placeholder: "Which tool?" }),
  show: step("Show", PanelTop, "Display a component", {
    field: "component",
    names: "components",
    placeholder: "Which component?",
  }),
  wait: step("Wait", Hourglass, "For a message or an event", { make: () => newBlock("wait", { wait: "message" }) }),
  for_each: step("For each", Repeat, "Repeat steps for a list", {
    isCode: true,
    placeholder: "results.tool.items",
    make: () => newBlock("for_each", { for_each: "" }, { steps: [blankStep()] }),
  }),
  tool: {
    name: "Option",
    icon: CircleDot,
    hint: "Something the model can pick",
    holder: "tools",
    field: "name",
    isCode: true,
    placeholder: "its_name",
    make: newTool,
  },
  branch: {
    name: "Branch",
    icon: Split,
    hint: "Options that depend on a condition",
    holder: "tools",
    make: () => newBlock("branch", {}, { branch: [newArm("if", "tool arms"), newArm("else", "tool arms")] }),
  },
  ref: {
    name: "Same as",
    icon: Link,
    hint: "Reuse an option from elsewhere",
    holder: "tools",
    isCode: true,
    placeholder: "Its name or id",
  },
  if: { name: "If", icon: Split, hint: "", placeholder: "the customer…" },
  else: { name: "Else", icon: Split, hint: "" },
  line: {
    name: "Step",
    icon: AlignLeft,
    hint: "",
    field: "text",
    placeholder: "Write a step. Type / for a block, @ for a tool",
  },
};

const RAW: Kind = { name: "YAML", icon: Code, hint: "", field: "text", isCode: true };
export const kindOf = (block: Block) => KINDS[block.kind] ?? RAW;
export const make = (kind: string) => KINDS[kind]?.make?.() ?? newBlock(kind, { [kind]: "" });

/** What `/` writes in a numbered list. */
export const PHRASES: Record<string, string> = {
  decide: "If the customer …:\n  ",
  goto: "Go to step ",
  run: "Run ",
  escalate: "Hand off to the Support team.",
  switch: "Switch to ",
  end: "Stop.",
  checkpoint: "CHECKPOINT: go over it with the customer.",
};
