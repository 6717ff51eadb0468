import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { queries, refresh, send, url, useGet } from "./client";

export type SourceKind = "settings" | "tools" | "procedure" | "agent" | "article" | "test";

export interface Version {
  version: number;
  deleted: boolean;
  author: string;
  note: string | null;
  at: string;
}

export interface Source extends Version {
  path: string;
  /** Null for a file in the served folder that is of no kind. */
  kind: SourceKind | null;
  name: string;
  latest: number;
  live: number | null;
  /** The latest text is not the live one. */
  draft: boolean;
}

export interface SourceText extends Source {
  text: string;
  hides_keys: boolean;
}

export interface ReleaseChange {
  path: string;
  from: number | null;
  to: number | null;
}

export interface Release {
  number: number;
  id: string;
  live: boolean;
  author: string;
  note: string | null;
  at: string;
  changes: ReleaseChange[];
}

/** With neither, every draft. */
export interface Choice {
  versions?: Record<string, number | null>;
  release?: number;
}

interface Page<T> {
  items: T[];
  next: string | null;
}

const SOURCES = "/v1/sources";
const RELEASES = "/v1/releases";

export const sourcePath = (path: string) => url`/v1/sources/${path}`;

/** Every source, by path. One that is `deleted` is listed until its deletion is published. */
export function useSources() {
  return useQuery({
    queryKey: [SOURCES],
    queryFn: async ({ signal }) => {
      const all: Source[] = [];
      for (let cursor: string | null = ""; cursor !== null;) {
        const page: Page<Source> = await send("GET", url`/v1/sources?limit=500&cursor=${cursor}`, undefined, signal);
        all.push(...page.items);
        cursor = page.next;
      }
      return all.sort((a, b) => a.path.localeCompare(b.path));
    },
  });
}

/** The latest text, or that of `version`. */
export function useSource(path: string, version?: number) {
  return useGet<SourceText>(sourcePath(path) + (version ? url`?version=${version}` : ""));
}

function usePages<T>(path: string) {
  return useInfiniteQuery({
    queryKey: [path, "pages"],
    initialPageParam: "",
    queryFn: ({ pageParam, signal }) => send<Page<T>>("GET", path + url`?cursor=${pageParam}`, undefined, signal),
    getNextPageParam: (page) => page.next,
    select: ({ pages }) => pages.flatMap((page) => page.items),
  });
}

export const useVersions = (path: string) => usePages<Version>(`${sourcePath(path)}/versions`);
export const useReleases = () => usePages<Release>(RELEASES);

/** Loads again all that a save or a release can change. */
export function refreshSources() {
  return refresh(SOURCES, RELEASES, "/v1/settings", "/v1/tools", "/v1/session");
}

async function change(method: string, path: string, body: unknown): Promise<SourceText> {
  try {
    const saved = await send<SourceText>(method, path, body);
    queries.setQueryData([sourcePath(saved.path)], saved);
    return saved;
  } finally {
    void refreshSources();
  }
}

/** `base` is the version that was edited, or null for a new file. A stale one fails with 409 and `body.version`. */
export function saveSource(path: string, text: string, base: number | null, note?: string) {
  return change("PUT", sourcePath(path), { text, base, note });
}

export function deleteSource(path: string, base: number) {
  return change("DELETE", sourcePath(path), { base });
}

export function restoreVersion(path: string, version: number, base: number) {
  return change("POST", `${sourcePath(path)}/restore`, { version, base });
}

export function publish(choice: Choice & { base?: number; note?: string }) {
  return send<Release>("POST", RELEASES, choice).finally(() => void refreshSources());
}
