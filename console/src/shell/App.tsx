import "./shell.css";
import { Compass } from "lucide-react";
import { Suspense } from "react";
import { Link, Redirect, Route, Switch } from "wouter";
import { useSession, type Session } from "../api/session";
import { SignIn } from "../areas/people/SignIn";
import { StaffOnlyBanner } from "../areas/settings/StaffOnly";
import { Empty, Loaded, Loading } from "../ui";
import { AREAS } from "./areas";
import { Sidebar } from "./Sidebar";

export function App() {
  return (
    <Loaded query={useSession()}>
      {({ user, project, first_run }) =>
        user ? <Shell user={user} project={project} /> : <SignIn firstRun={first_run} />
      }
    </Loaded>
  );
}

function Shell({ user, project }: { user: NonNullable<Session["user"]>; project: string | null }) {
  const areas = AREAS.filter((area) => user.permissions.includes(area.needs));
  return (
    <div className="shell">
      <a className="skip button" href="#screen">
        Skip to the content
      </a>
      <Sidebar areas={areas} user={user} project={project} />
      <main id="screen" tabIndex={-1}>
        {user.permissions.includes("read") && <StaffOnlyBanner />}
        <Suspense fallback={<Loading />}>
          <Switch>
            {areas.map(({ path, Screen }) => (
              <Route key={path} path={`${path}/*?`}>
                <Screen />
              </Route>
            ))}
            <Route path="/">
              <Redirect to={user.role === "staff" ? "/inbox" : "/procedures"} replace />
            </Route>
            <Empty
              icon={Compass}
              title="There is nothing at this address"
              action={<Link href="/">Go to the start</Link>}
            />
          </Switch>
        </Suspense>
      </main>
    </div>
  );
}
