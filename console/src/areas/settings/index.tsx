import "./settings.css";
import { FileWarning, History, Rocket } from "lucide-react";
import { useState, type ComponentType } from "react";
import { Link, useLocation } from "wouter";
import { url } from "../../api/client";
import { useMay } from "../../api/session";
import { Badge, Button, Empty, Loaded, Page, Tabs } from "../../ui";
import { PublishDialog } from "../releases/PublishDialog";
import { historyOf } from "../releases/words";
import { useSettings, type Readable, type Settings } from "./api";
import { Audiences } from "./Audiences";
import { General } from "./General";
import { GuidanceList } from "./Guidance";
import { Models } from "./Models";
import { StaffOnly } from "./StaffOnly";
import { Tools } from "./Tools";

const TABS = [
  ["general", "General"],
  ["tools", "Tools"],
  ["audiences", "Audiences"],
  ["guidance", "Guidance"],
  ["models", "Models"],
] as const;

type Form = ComponentType<{ settings: Readable }>;
const FORMS = { general: General, audiences: Audiences, guidance: GuidanceList, models: Models };

export default function SettingsArea() {
  const [location, navigate] = useLocation();
  const tab = TABS.find(([name]) => location === `/settings/${name}`)?.[0] ?? "general";
  const query = useSettings();
  const mayPublish = useMay("author");
  const [isPublishing, setPublishing] = useState(false);
  const settings = query.data;
  const actions = settings && tab !== "tools" && (
    <>
      {settings.draft && <Badge tone="warn">Not live yet</Badge>}
      {settings.version && (
        <Link className="button" href={historyOf(settings.path)}>
          <History aria-hidden /> History
        </Link>
      )}
      {settings.draft && mayPublish && (
        <Button look="primary" icon={Rocket} onClick={() => setPublishing(true)}>
          Publish
        </Button>
      )}
    </>
  );
  return (
    <Page title="Settings" actions={actions}>
      <div className="settings">
        <Tabs label="Kind of setting" options={TABS} value={tab} onChange={(name) => navigate(`/settings/${name}`)} />
        {tab === "tools" ? (
          <Tools />
        ) : (
          <Loaded query={query}>{(it) => <Shown settings={it} Form={FORMS[tab]} />}</Loaded>
        )}
        {tab === "general" && <StaffOnly />}
      </div>
      {isPublishing && settings && <PublishDialog paths={[settings.path]} onClose={() => setPublishing(false)} />}
    </Page>
  );
}

function Shown({ settings: { values, ...settings }, Form }: { settings: Settings; Form: Form }) {
  if (values) return <Form settings={{ ...settings, values }} />;
  const open = <Link href={url`/procedures/${settings.path}`}>Open {settings.path}</Link>;
  return (
    <Empty icon={FileWarning} title="The settings cannot be read" action={open}>
      The latest version of {settings.path} has an error. Correct its text, or restore an earlier version.
    </Empty>
  );
}
