import "./releases.css";
import { usePathname } from "wouter/use-browser-location";
import { History } from "./History";
import { Releases } from "./Releases";

export default function ReleasesArea() {
  // The router decodes a part of the address, after which a `%` in a file's name cannot be told from an escape.
  const [, encoded] = usePathname().split("/releases/history/");
  return encoded ? <History key={encoded} path={decodeURIComponent(encoded)} /> : <Releases />;
}
