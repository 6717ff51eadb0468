import { asText, type Block } from "../api";

const JUMP =
  /\b((?:go|jump|skip|return|continue|proceed)(?:\s+(?:back|on|ahead|straight))?\s*(?:to|at|with)\s+step\s+)(\d+)/gi;

/** When the steps of a numbered list come, go or move, they are numbered anew and each jump follows its step. */
export function renumbered(before: Block, after: Block): Block {
  const [old, steps] = [before.lists.steps, after.lists.steps];
  if (!old || !steps || old.map(({ id }) => id).join() === steps.map(({ id }) => id).join()) return after;
  // A jump to a step that is gone leads to step 0, which is an error that the author sees.
  const numbers = new Map(old.map(({ id, fields }) => [fields.number, steps.findIndex((step) => step.id === id) + 1]));
  const follow = (_: string, words: string, number: string) => `${words}${numbers.get(number) ?? number}`;
  const step = (block: Block, index: number): Block => ({
    ...block,
    fields: { text: asText(block.fields.text).replace(JUMP, follow), number: `${index + 1}` },
  });
  return { ...after, lists: { steps: steps.map(step) } };
}
