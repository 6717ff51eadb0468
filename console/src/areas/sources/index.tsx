import "./sources.css";
import { usePathname } from "wouter/use-browser-location";
import { EditorPage } from "./editor/EditorPage";
import { SourceList } from "./list/SourceList";

export default function Sources() {
  // The router has already decoded a part of its own location, and a path must be decoded exactly once.
  const path = decodeURIComponent(usePathname().split("/procedures/").slice(1).join("/procedures/"));
  return path ? <EditorPage key={path} path={path} /> : <SourceList />;
}
