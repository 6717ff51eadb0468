import { SESSION, useGet } from "./client";

export type Role = "admin" | "author" | "staff" | "viewer";
export type Permission = "read" | "converse" | "supervise" | "author" | "administer";

export interface Session {
  /** Absent while nobody is signed in. */
  user: { name: string; role: Role | null; permissions: Permission[] } | null;
  /** There is no admin yet. */
  first_run: boolean;
  project: string | null;
}

export function useSession() {
  return useGet<Session>(SESSION, { staleTime: 60_000 });
}

export function useMay(permission: Permission): boolean {
  return useSession().data?.user?.permissions.includes(permission) ?? false;
}
