import { useLocation } from "wouter";
import { queries, send } from "../../api/client";
import { count, Field, toast } from "../../ui";
import { FormDialog } from "../people/forms";
import type { Conversation } from "./api";
import { shown } from "./words";

const WORD = "erase";

export function Erase({
  conversation: { id, customer },
  onClose,
}: {
  conversation: Conversation;
  onClose: () => void;
}) {
  const [, go] = useLocation();
  const customerId = ["string", "number"].includes(typeof customer.id) ? shown(customer.id) : undefined;
  async function erase({ what, word }: Record<string, string>) {
    if (word?.trim().toLowerCase() !== WORD) throw new Error(`Nothing was erased. Type “${WORD}” to go ahead.`);
    const whose = what === "customer" ? { customer: customerId } : { conversation: id };
    const { conversations } = await send<{ conversations: string[] }>("POST", "/v1/erasures", whose);
    go("/conversations", { replace: true });
    // This page must not show them from its cache either.
    queries.removeQueries({ predicate: ({ queryKey }) => /^\/v1\/(conversations|search)/.test(String(queryKey[0])) });
    toast(`Erased ${count(conversations.length, "conversation")}.`);
  }
  return (
    <FormDialog title="Erase for good?" action="Erase" submit={erase} onClose={onClose}>
      <p>Messages, files, tool results and waiting approvals are deleted. This cannot be undone.</p>
      <label className="row">
        <input type="radio" name="what" value="conversation" defaultChecked />
        This conversation
      </label>
      {customerId !== undefined && (
        <label className="row">
          <input type="radio" name="what" value="customer" />
          <span className="truncate">Every conversation of the customer {customerId}</span>
        </label>
      )}
      <Field label={`Type “${WORD}” to confirm`} hint="Backups, exports and your own systems keep their copies.">
        <input name="word" required autoComplete="off" />
      </Field>
    </FormDialog>
  );
}
