import { MutationCache, QueryClient, useQuery, type UseQueryOptions } from "@tanstack/react-query";
import { toast } from "../ui";

/** An `application/problem+json` answer. */
export class Problem extends Error {
  constructor(
    readonly status: number,
    readonly body: Record<string, unknown>,
  ) {
    super(typeof body.detail === "string" ? body.detail : `The server answered with status ${status}.`);
  }
}

export const SESSION = "/v1/session";

export async function send<T>(method: string, path: string, body?: unknown, signal?: AbortSignal): Promise<T> {
  // Another site cannot set a header of ours, so the server takes this one as proof that the console sent the request.
  const headers = { "Content-Type": "application/json", "X-Stepwell-Console": "1" };
  const response = await fetch(path, { method, headers, body: JSON.stringify(body), signal }).catch(() => {
    throw new Error("The server cannot be reached. Check your connection.");
  });
  if (response.ok) return (response.status === 204 ? null : await response.json()) as T;
  if (response.status === 401 && path !== SESSION) void queries.invalidateQueries({ queryKey: [SESSION] });
  throw new Problem(response.status, (await response.json().catch(() => ({}))) as Record<string, unknown>);
}

/** A failed mutation becomes a toast, unless it sets `meta: { showsError: true }`. */
export const queries = new QueryClient({
  defaultOptions: { queries: { retry: (tries, error) => tries < 2 && !(error instanceof Problem) } },
  mutationCache: new MutationCache({
    onError: (error, _variables, _result, mutation) => {
      if (!mutation.meta?.showsError) toast(error.message, "bad");
    },
  }),
});

/** A GET, cached under its path. */
export function useGet<T>(path: string, options?: Omit<UseQueryOptions<T>, "queryKey" | "queryFn">) {
  return useQuery<T>({ queryKey: [path], queryFn: ({ signal }) => send("GET", path, undefined, signal), ...options });
}

/** Loads again every query whose path begins with one of these. */
export function refresh(...prefixes: string[]) {
  return queries.invalidateQueries({
    predicate: ({ queryKey }) => prefixes.some((prefix) => String(queryKey[0]).startsWith(prefix)),
  });
}

/** A tag for paths: what is filled in cannot leave its segment or query value. */
export function url(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw({ raw: parts }, ...values.map(encodeURIComponent));
}
