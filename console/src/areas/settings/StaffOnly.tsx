import { useMutation } from "@tanstack/react-query";
import { Hand } from "lucide-react";
import { useState } from "react";
import { refresh, send, useGet } from "../../api/client";
import { useMay } from "../../api/session";
import { Button, Card } from "../../ui";
import { FormDialog } from "../people/forms";

const PATH = "/v1/staff-only";
/** Someone else may switch it, on any node. */
const POLL_MS = 5_000;

const useIsOn = () => useGet<{ on: boolean }>(PATH, { refetchInterval: POLL_MS }).data?.on;
const turn = (on: boolean) => send("PUT", PATH, { on }).then(() => refresh(PATH, "/v1/audit-log"));

function Resume() {
  const { mutate, isPending } = useMutation({ mutationFn: () => turn(false) });
  return (
    useMay("supervise") && (
      <Button disabled={isPending} onClick={() => mutate()}>
        Let the agent answer again
      </Button>
    )
  );
}

export function StaffOnlyBanner() {
  return (
    useIsOn() && (
      <div className="banner row wrap tone-warn" role="status">
        <Hand aria-hidden />
        <p className="grow">
          <strong>Everything goes to staff.</strong> The agent hands off each conversation at its next turn.
        </p>
        <Resume />
      </div>
    )
  );
}

export function StaffOnly() {
  const isOn = useIsOn();
  const [isAsking, setAsking] = useState(false);
  const control = useMay("supervise") && isOn === false && (
    <Button look="danger" icon={Hand} onClick={() => setAsking(true)}>
      Send everything to staff
    </Button>
  );
  return (
    <Card title="Stop the agent" hint="It takes effect at once, with no release." actions={control}>
      <p>
        {isOn
          ? "The agent is stopped. When it answers again, what it handed off stays with staff until they hand it back."
          : "If a model, a tool or a procedure misbehaves, have people answer until it is put right."}
      </p>
      {isAsking && (
        <FormDialog
          title="Send everything to staff?"
          action="Stop the agent"
          submit={() => turn(true)}
          onClose={() => setAsking(false)}
        >
          <p>
            Each conversation goes to the inbox at its next turn, and its customer is told. A write that has already
            left still finishes.
          </p>
        </FormDialog>
      )}
    </Card>
  );
}
