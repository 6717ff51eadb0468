import { Radio, Rocket, Undo2 } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useMay } from "../../api/session";
import { useReleases, useSources, type Release, type Source } from "../../api/sources";
import { Ago, Badge, Button, Card, count, Loaded, Page } from "../../ui";
import { More } from "./More";
import { PublishDialog } from "./PublishDialog";
import { ReviewDialog } from "./ReviewDialog";
import { describeChange, historyOf } from "./words";

const MOST_FILES_NAMED = 4;

export function Releases() {
  const [sources, releases] = [useSources(), useReleases()];
  const mayPublish = useMay("author");
  const [publishing, setPublishing] = useState<{ paths?: string[] } | null>(null);
  const [rollback, setRollback] = useState<number | null>(null);
  const drafts = sources.data?.filter((source) => source.draft) ?? [];
  const publishAll = mayPublish && drafts.length > 0 && (
    <Button look="primary" icon={Rocket} onClick={() => setPublishing({})}>
      Publish {count(drafts.length, "draft")}
    </Button>
  );
  return (
    <Page title="Releases" actions={publishAll}>
      <Loaded query={releases}>
        {(all) => (
          <>
            {all[0] && <Live release={all[0]} />}
            <Card title="Drafts" hint="Saved, and not live yet." flush>
              <Loaded query={sources}>
                {() => (
                  <Drafts drafts={drafts} onPublish={mayPublish && ((path) => setPublishing({ paths: [path] }))} />
                )}
              </Loaded>
            </Card>
            <Card title="History" flush>
              <ol className="release-rows">
                {all.map((release) => (
                  <Past key={release.number} release={release} onRollBack={mayPublish && setRollback} />
                ))}
              </ol>
              <More query={releases} />
            </Card>
          </>
        )}
      </Loaded>
      {publishing && <PublishDialog {...publishing} onClose={() => setPublishing(null)} />}
      {rollback && (
        <ReviewDialog
          verb="Roll back"
          title={`Roll back to release ${rollback}`}
          choice={{ release: rollback }}
          onClose={() => setRollback(null)}
        />
      )}
    </Page>
  );
}

function Live({ release: { number, author, at } }: { release: Release }) {
  return (
    <section className="card release-live">
      <Radio aria-hidden />
      <div className="grow">
        <h2>Release {number} is live</h2>
        <p className="muted">
          Published by {author}, <Ago at={at} />. Runs that began earlier keep their steps.
        </p>
      </div>
    </section>
  );
}

function Drafts({ drafts, onPublish }: { drafts: Source[]; onPublish: false | ((path: string) => void) }) {
  return (
    <ul className="release-rows">
      {drafts.length === 0 && <li className="muted">Everything that is saved is live.</li>}
      {drafts.map(({ path, name, live, latest, deleted, author, at }) => (
        <li key={path}>
          <div className="grow">
            <Link href={historyOf(path)}>
              <strong>{name}</strong>
            </Link>
            <p className="muted small">
              {path} · {author} · <Ago at={at} />
            </p>
          </div>
          <Badge tone={deleted ? "bad" : "warn"}>
            {describeChange({ path, from: live, to: deleted ? null : latest })}
          </Badge>
          {onPublish && (
            <Button aria-label={`Publish ${name}`} onClick={() => onPublish(path)}>
              Publish
            </Button>
          )}
        </li>
      ))}
    </ul>
  );
}

function Past({ release, onRollBack }: { release: Release; onRollBack: false | ((number: number) => void) }) {
  const { number, live, note, author, at, changes } = release;
  const [isWhole, setWhole] = useState(false);
  const named = isWhole ? changes : changes.slice(0, MOST_FILES_NAMED);
  return (
    <li>
      <div className="grow">
        <strong>Release {number}</strong>
        {note && ` · ${note}`}
        <p className="muted small">
          {author} · <Ago at={at} />
        </p>
        <div className="release-files muted small">
          {named.map((change) => (
            <span key={change.path}>
              <Link href={historyOf(change.path)}>{change.path}</Link>{" "}
              <span className="release-nowrap">{describeChange(change)}</span>
            </span>
          ))}
          {named.length < changes.length && (
            <button type="button" onClick={() => setWhole(true)}>
              and {changes.length - named.length} more
            </button>
          )}
        </div>
      </div>
      {live && <Badge tone="good">Live</Badge>}
      {!live && onRollBack && (
        <Button icon={Undo2} aria-label={`Roll back to release ${number}`} onClick={() => onRollBack(number)}>
          Roll back
        </Button>
      )}
    </li>
  );
}
