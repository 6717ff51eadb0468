// What each kind of block can be given in its dialog.

import type { Setting } from "../forms/Settings";

const ID: Setting = { key: "id", label: "Id", hint: "A name for jumps, tests and the trace." };
const ATTEMPTS: Setting = { key: "attempts", label: "Attempts", type: "count", usual: "3" };
const TIMEOUT: Setting = { key: "timeout", label: "Wait at most", hint: "Such as 10m or 2d." };
const FIXED: Setting = { key: "with", label: "Fixed arguments", type: "values" };
const WORK: Setting[] = [
  { key: "done_when", label: "Done only when", type: "condition", usual: "Its work is done" },
  FIXED,
  { key: "limit", label: "Limits", type: "limits" },
  { key: "on_empty", label: "If a look-up finds nothing", hint: "What the agent is told." },
  { key: "many", label: "Its tools may run several times", type: "flag", usual: false },
];

export const GATE_SETTINGS: Setting[] = [
  {
    key: "gate",
    label: "Goes on only if",
    type: "condition",
    ways: ["rule", "audience", "completed", "code", "language"],
  },
  { key: "message", label: "If not, tell the customer" },
  ID,
];

export const SETTINGS: Record<string, Setting[]> = {
  procedure: [
    { key: "description", label: "Description" },
    {
      key: "examples",
      label: "Things that customers say",
      type: "lines",
      hint: "One to a line. They help to pick this procedure.",
    },
    { key: "starts", label: "Starts", type: "starts" },
    { key: "audience", label: "Who may start it", type: "condition", usual: "Everyone", ways: ["audience", "rule"] },
    { key: "once", label: "Skip it once it has completed", type: "flag", usual: false },
  ],
  do: [
    { key: "collect", label: "Values to collect", type: "parameters" },
    ...WORK,
    { key: "awaits_reply", label: "The customer must answer first", type: "flag" },
    ATTEMPTS,
    ID,
  ],
  call: [...WORK, ATTEMPTS, ID],
  say: [{ key: "choices", label: "Buttons", type: "lines", hint: "One to a line." }, ID],
  show: [FIXED, ID],
  set: [{ key: "set", label: "Variables", type: "values" }, ID],
  checkpoint: [
    { key: "text", label: "The question", hint: "By default the engine words it from the call." },
    TIMEOUT,
    ATTEMPTS,
    ID,
  ],
  wait: [TIMEOUT, ID],
  run: [ATTEMPTS, ID],
  prompt: [ATTEMPTS, ID],
  for_each: [{ key: "as", label: "Call each item", usual: "item" }, ID],
  escalate: [
    { key: "reason", label: "Reason", hint: "Staff see it in the inbox." },
    { key: "meanwhile", label: "Until someone comes, run", choices: "procedures" },
    { key: "after_other_requests", label: "Finish their other requests first", type: "flag", usual: false },
    ID,
  ],
  tool: [
    { key: "description", label: "Description" },
    { key: "parameters", label: "Parameters", type: "parameters" },
    { key: "use_cases", label: "When to pick it", type: "lines", hint: "One to a line." },
    ID,
  ],
  if: [{ key: "if", label: "Decided by", type: "condition" }],
  ...Object.fromEntries(["note", "goto", "switch", "end", "decide", "branch"].map((kind) => [kind, [ID]])),
};

export const CAN_FAIL = ["do", "call", "checkpoint", "wait", "run", "prompt"];
