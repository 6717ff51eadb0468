import { useMutation } from "@tanstack/react-query";
import { Pencil, Rocket, RotateCcw } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { url } from "../../api/client";
import { useMay } from "../../api/session";
import { restoreVersion, useSources, useVersions, type Version } from "../../api/sources";
import { Ago, Badge, Button, Loaded, Page, toast } from "../../ui";
import { Comparison } from "./Comparison";
import { More } from "./More";
import { ReviewDialog } from "./ReviewDialog";

export function History({ path }: { path: string }) {
  const versions = useVersions(path);
  const source = useSources().data?.find((it) => it.path === path);
  const [chosen, setChosen] = useState<number | null>(null);
  const before = (
    <span className="muted">
      <Link href="/releases">Releases</Link> /
    </span>
  );
  const open = source && !source.deleted && (
    <Link className="button" href={url`/procedures/${path}`}>
      <Pencil aria-hidden /> Open
    </Link>
  );
  return (
    <Page title={`History of ${source?.name ?? path}`} before={before} actions={open} flush>
      <Loaded query={versions}>
        {(all) => {
          const shown = all.find((it) => it.version === chosen) ?? all[0];
          const [live, latest] = [source?.live ?? null, all[0]?.version ?? 0];
          return (
            <div className="release-history">
              <nav aria-label="Versions">
                {all.map((it) => (
                  <Entry
                    key={it.version}
                    {...it}
                    isShown={it === shown}
                    isLive={it.version === live}
                    onShow={setChosen}
                  />
                ))}
                <More query={versions} />
              </nav>
              {shown && (
                <Shown key={shown.version} {...{ path, shown, live, latest }} onRestored={() => setChosen(null)} />
              )}
            </div>
          );
        }}
      </Loaded>
    </Page>
  );
}

type EntryProps = Version & { isShown: boolean; isLive: boolean; onShow: (version: number) => void };

function Entry({ version, deleted, author, at, note, isShown, isLive, onShow }: EntryProps) {
  return (
    <button type="button" className="release-version" aria-current={isShown} onClick={() => onShow(version)}>
      <span className="row">
        <strong className="grow">Version {version}</strong>
        {deleted && <Badge tone="bad">Deleted</Badge>}
        {isLive && <Badge tone="good">Live</Badge>}
      </span>
      {note && <span className="small">{note}</span>}
      <span className="muted small">
        {author} · <Ago at={at} />
      </span>
    </button>
  );
}

type ShownProps = { path: string; shown: Version; live: number | null; latest: number; onRestored: () => void };

function Shown({ path, shown: { version, deleted }, live, latest, onRestored }: ShownProps) {
  const mayEdit = useMay("author");
  const [against, setAgainst] = useState<number | null>(null);
  const [isReviewing, setReviewing] = useState(false);
  const isLive = deleted ? live === null : version === live;
  const from = against ?? (live !== null && live !== version ? live : version - 1);
  const others = Array.from({ length: latest }, (_, index) => latest - index).filter((other) => other !== version);
  const restoring = useMutation({
    mutationFn: () => restoreVersion(path, version, latest),
    onSuccess: (saved) => {
      toast(`Version ${saved.version} has the text of version ${version}.${saved.draft ? " It is not live yet." : ""}`);
      onRestored();
    },
  });
  return (
    <section className="stack" aria-label={`Version ${version}`}>
      <div className="row wrap">
        <select aria-label="Compare with" value={from} onChange={(event) => setAgainst(Number(event.target.value))}>
          {others.map((other) => (
            <option key={other} value={other}>
              Version {other}
              {other === live && " (live)"}
            </option>
          ))}
          <option value={0}>An empty file</option>
        </select>
        <h2 className="grow release-nowrap">→ Version {version}</h2>
        {mayEdit && version !== latest && (
          <Button icon={RotateCcw} disabled={restoring.isPending} onClick={() => restoring.mutate()}>
            Restore
          </Button>
        )}
        {mayEdit && !isLive && (
          <Button look="primary" icon={Rocket} onClick={() => setReviewing(true)}>
            Set live
          </Button>
        )}
      </div>
      <Comparison path={path} from={from} to={version} />
      {isReviewing && (
        <ReviewDialog
          verb="Set live"
          title={`Set version ${version} live`}
          choice={{ versions: { [path]: version } }}
          onClose={() => setReviewing(false)}
        />
      )}
    </section>
  );
}
