import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useMay } from "../../../api/session";
import { Field, Notice, Switch } from "../../../ui";
import { isRecord, type Fields } from "../api";
import { FormDialog } from "../forms/FormDialog";
import { Literal, Rows } from "../forms/Rows";
import type { Input, Setup } from "./session";

function record(label: string, typed: string): Fields {
  try {
    const value: unknown = JSON.parse(typed.trim() || "{}");
    if (isRecord(value)) return value;
  } catch {
    // The message below says what is wanted.
  }
  throw new Error(`${label} must be a JSON object: names in double quotes, between { and }.`);
}

export function SetupDialog({
  setup,
  onChange,
  onClose,
}: {
  setup: Setup;
  onChange: (setup: Setup) => void;
  onClose: () => void;
}) {
  const [next, setNext] = useState(setup);
  const [results, setResults] = useState(
    Object.keys(setup.results).length > 0 ? JSON.stringify(setup.results, null, 2) : "",
  );
  const apply = useMutation({
    mutationFn: async () => onChange({ ...next, results: record("Tool results", results) }),
    onSuccess: onClose,
    meta: { showsError: true },
  });
  return (
    <FormDialog title="Preview settings" action="Start again" submit={apply} onClose={onClose}>
      <Rows
        label="What is known about the customer"
        value={next.customer}
        blank=""
        Value={Literal}
        onChange={(customer = {}) => setNext({ ...next, customer })}
      />
      <Field label="Channel">
        <input required value={next.channel} onChange={(event) => setNext({ ...next, channel: event.target.value })} />
      </Field>
      <Field label="Tool results" hint="A tool that is named here gives this answer, and is not called.">
        <textarea
          rows={3}
          className="sources-code"
          placeholder={'{"find_order": {"id": "1", "total": 20}}'}
          value={results}
          onChange={(event) => setResults(event.target.value)}
        />
      </Field>
      {useMay("supervise") && (
        <Switch
          label="Make real writes"
          checked={next.real_writes}
          onChange={(real_writes) => setNext({ ...next, real_writes })}
        />
      )}
      {next.real_writes && (
        <Notice tone="warn">Refunds and other changes will really happen. The audit log records this preview.</Notice>
      )}
    </FormDialog>
  );
}

export function EventDialog({ give, onClose }: { give: (input: Input) => void; onClose: () => void }) {
  const [name, setName] = useState("");
  const [data, setData] = useState("");
  const send = useMutation({
    mutationFn: async () => give({ event: { name, data: record("Data", data) } }),
    onSuccess: onClose,
    meta: { showsError: true },
  });
  return (
    <FormDialog title="Send an event" action="Send" submit={send} onClose={onClose}>
      <Field label="Name">
        <input
          required
          placeholder="payment.confirmed"
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
      </Field>
      <Field label="Data">
        <textarea
          rows={3}
          className="sources-code"
          placeholder="{}"
          value={data}
          onChange={(event) => setData(event.target.value)}
        />
      </Field>
    </FormDialog>
  );
}
