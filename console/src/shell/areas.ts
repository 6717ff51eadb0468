import { ChartLine, Inbox, ListOrdered, MessagesSquare, Rocket, Settings, Users, type LucideIcon } from "lucide-react";
import { lazy, type ComponentType } from "react";
import type { Permission } from "../api/session";

export interface Area {
  path: string;
  name: string;
  icon: LucideIcon;
  /** `g` and then this key goes there. */
  key: string;
  needs: Permission;
  Screen: ComponentType;
}

function area(path: string, name: string, icon: LucideIcon, key: string, needs: Permission, load: Loader): Area {
  return { path, name, icon, key, needs, Screen: lazy(load) };
}

type Loader = () => Promise<{ default: ComponentType }>;

export const AREAS = [
  area("/inbox", "Inbox", Inbox, "i", "read", () => import("../areas/inbox")),
  area("/conversations", "Conversations", MessagesSquare, "c", "read", () => import("../areas/conversations")),
  area("/procedures", "Procedures", ListOrdered, "p", "read", () => import("../areas/sources")),
  area("/releases", "Releases", Rocket, "r", "read", () => import("../areas/releases")),
  area("/monitoring", "Monitoring", ChartLine, "m", "read", () => import("../areas/monitoring")),
  area("/settings", "Settings", Settings, "s", "read", () => import("../areas/settings")),
  area("/people", "People", Users, "u", "administer", () => import("../areas/people")),
];
