import "./releases.css";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useMay } from "../../api/session";
import { publish, type Choice } from "../../api/sources";
import { Button, count, Dialog, Loaded, Notice, toast } from "../../ui";
import { Changes, Losses, Problems, Proofs, Radius } from "./Findings";
import { useReview, type Review } from "./review";
import { ReplayResults, TestResults } from "./Trials";

interface Props {
  verb: string;
  title?: string;
  choice: Choice;
  leftOut?: { drafts: number; include: () => void };
  onClose: () => void;
}

function exactly({ base, changes }: Review, choice: Choice) {
  if (choice.release) return { base, ...choice };
  return { base, versions: Object.fromEntries(changes.map(({ path, to }) => [path, to])) };
}

export function ReviewDialog({ verb, title = verb, choice, leftOut, onClose }: Props) {
  const query = useReview(choice);
  const review = query.data;
  const isAdmin = useMay("administer");
  const [note, setNote] = useState("");
  const [accepted, setAccepted] = useState<Review | null>(null);
  const publishing = useMutation({
    mutationFn: (reviewed: Review) => publish({ ...exactly(reviewed, choice), note }),
    meta: { showsError: true },
    onSuccess: (release) => {
      toast(`Release ${release.number} is live.`);
      onClose();
    },
    onError: () => query.refetch(),
  });

  const losses = review?.findings?.blast_radius.protections_lost ?? [];
  const isPossible = review?.findings && review.changes.length > 0 && (isAdmin || review.connections.length === 0);
  const isReady = isPossible && (losses.length === 0 || accepted === review) && !publishing.isPending;
  const actions = (
    <>
      {isPossible && (
        <input
          className="release-note"
          aria-label="Note"
          placeholder="Say what changed (optional)"
          maxLength={256}
          value={note}
          onChange={(event) => setNote(event.target.value)}
        />
      )}
      <Button onClick={onClose}>Cancel</Button>
      <Button look="primary" disabled={!isReady} onClick={() => review && publishing.mutate(review)}>
        {verb}
      </Button>
    </>
  );
  return (
    <Dialog title={title} wide actions={actions} onClose={onClose}>
      {publishing.error && <Notice tone="bad">{publishing.error.message}</Notice>}
      {leftOut && (
        <div className="row wrap muted">
          <span className="grow">This leaves out {count(leftOut.drafts, "other draft")}.</span>
          <Button onClick={leftOut.include}>Include every draft</Button>
        </div>
      )}
      <Loaded query={query}>
        {(loaded) => (
          <>
            <Losses losses={losses} accepted={accepted === loaded} onAccept={(on) => setAccepted(on ? loaded : null)} />
            <Sections review={loaded} isAdmin={isAdmin} />
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

function Sections({ review, isAdmin }: { review: Review; isAdmin: boolean }) {
  const { changes, connections, diagnostics, findings } = review;
  if (changes.length === 0)
    return <Notice tone="neutral">This is live already, so there is nothing to publish.</Notice>;
  return (
    <>
      {!findings && <Notice tone="bad">This cannot go live until its errors are corrected.</Notice>}
      {connections.length > 0 && (
        <Notice tone={isAdmin ? "warn" : "bad"}>
          This changes the connection of {connections.join(", ")}.{" "}
          {isAdmin ? "Check where it leads." : "Only an admin can publish that."}
        </Notice>
      )}
      <div className="release-sections">
        <Changes changes={changes} />
        <Problems problems={diagnostics} />
        {findings && (
          <>
            <TestResults tests={findings.tests} />
            {findings.replay && <ReplayResults replay={findings.replay} />}
            <Radius {...findings.blast_radius} />
            <Proofs proofs={findings.proofs} />
          </>
        )}
      </div>
    </>
  );
}
