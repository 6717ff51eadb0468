import { useMutation } from "@tanstack/react-query";
import { KeyRound, LogOut, SunMoon } from "lucide-react";
import { useEffect, useState } from "react";
import { Link, useLocation } from "wouter";
import { queries, send, SESSION } from "../api/client";
import { WaitingCount } from "../areas/inbox/WaitingCount";
import { ChangePassword } from "../areas/people/ChangePassword";
import { IconButton } from "../ui";
import type { Area } from "./areas";
import { switchTheme } from "./theme";

type Props = { areas: Area[]; user: { name: string; role: string | null }; project: string | null };

export function Sidebar({ areas, user, project }: Props) {
  const [location] = useLocation();
  const signOut = useMutation({ mutationFn: () => send("DELETE", SESSION), onSuccess: () => queries.resetQueries() });
  const [changingPassword, setChangingPassword] = useState(false);
  useShortcuts(areas);
  return (
    <nav className="sidebar" aria-label="Main">
      <div className="brand row">
        <img src="/console/logo.svg" alt="" width={24} height={24} />
        <strong className="truncate">{project ?? "Stepwell"}</strong>
      </div>
      {areas.map(({ path, name, icon: Icon, key }) => (
        <Link
          key={path}
          href={path}
          title={`${name} (g ${key})`}
          aria-current={location.startsWith(path) ? "page" : undefined}
        >
          <Icon aria-hidden />
          <span className="name grow">{name}</span>
          {path === "/inbox" && <WaitingCount />}
        </Link>
      ))}
      <div className="account row">
        <div className="who">
          <p className="truncate">{user.role ? user.name : "Signed in with a key"}</p>
          <p className="muted small truncate">{user.role ?? user.name.replace(/^key /, "")}</p>
        </div>
        {user.role && (
          <IconButton label="Change your password" icon={KeyRound} onClick={() => setChangingPassword(true)} />
        )}
        <IconButton label="Switch between light and dark" icon={SunMoon} onClick={switchTheme} />
        <IconButton label="Sign out" icon={LogOut} onClick={() => signOut.mutate()} />
      </div>
      {changingPassword && <ChangePassword onClose={() => setChangingPassword(false)} />}
    </nav>
  );
}

function useShortcuts(areas: Area[]) {
  const [, go] = useLocation();
  useEffect(() => {
    let previous = "";
    const listen = (event: KeyboardEvent) => {
      const typing =
        event.target instanceof Element && event.target.closest("input, textarea, select, dialog, [contenteditable]");
      if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
      const area = previous === "g" && areas.find(({ key }) => key === event.key);
      previous = event.key;
      if (area) go(area.path);
    };
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  }, [areas, go]);
}
