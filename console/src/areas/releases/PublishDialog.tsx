import { useState } from "react";
import { useSources, type Choice, type Source } from "../../api/sources";
import { Dialog, Loaded } from "../../ui";
import { ReviewDialog } from "./ReviewDialog";

function latestOf(sources: Source[], paths: string[]): Choice {
  const chosen = sources.filter((source) => source.draft && paths.includes(source.path));
  return { versions: Object.fromEntries(chosen.map((source) => [source.path, source.latest])) };
}

/** Reviews and publishes the drafts at `paths`, or every draft. */
export function PublishDialog({ onClose, paths }: { onClose: () => void; paths?: string[] }) {
  const sources = useSources();
  const [choice, setChoice] = useState<Choice | null>(paths ? null : {});
  // A list that is still loading may not have the save that came just before.
  if (paths && !choice && sources.data && !sources.isFetching) setChoice(latestOf(sources.data, paths));
  if (!choice) {
    return (
      <Dialog title="Publish" wide onClose={onClose}>
        <Loaded query={sources}>{() => null}</Loaded>
      </Dialog>
    );
  }
  const others = paths && choice.versions && sources.data?.filter((it) => it.draft && !paths.includes(it.path));
  return (
    <ReviewDialog
      key={JSON.stringify(choice)}
      verb="Publish"
      choice={choice}
      leftOut={others?.length ? { drafts: others.length, include: () => setChoice({}) } : undefined}
      onClose={onClose}
    />
  );
}
