// One visitor's way to their conversation.

export interface Settings {
  name: string | null;
  greeting: string | null;
  file_bytes: number;
  text_characters: number;
}

export interface Attached {
  id: string;
  name: string;
  type: string;
}

export interface Component {
  name: string;
  args: Record<string, unknown>;
}

export interface Line {
  seq: number;
  at: string;
  from: "customer" | "agent" | "staff";
  id?: string;
  text: string;
  component?: Component;
  attachments: Attached[];
}

export interface Update {
  seq: number;
  messages: Line[];
  choices: string[];
  typing: boolean;
  closed: boolean;
}

export class Refused extends Error {
  constructor(
    readonly status: number,
    readonly waitSeconds: number,
    detail: string,
  ) {
    super(detail);
  }
}

export const statusOf = (error: unknown) => (error instanceof Refused ? error.status : 0);

/** Cookies are left out, so a member of staff who is signed in to the console is a visitor like any other. */
export async function request(address: string, init?: RequestInit) {
  const response = await fetch(address, { ...init, credentials: "omit" });
  if (response.ok) return response;
  const { detail } = (await response.json().catch(() => ({}))) as { detail?: string };
  throw new Refused(response.status, Number(response.headers.get("Retry-After")), detail ?? response.statusText);
}

/** Where a browser forbids storage, the chat lasts as long as the page. */
function stored<T>(work: (storage: Storage) => T) {
  try {
    return work(localStorage);
  } catch {
    return undefined;
  }
}

export const forgetTicket = (api: string) => stored((storage) => storage.removeItem(api));

/** What an identity says about the customer. Only the server can tell whether it is true. */
export function claimsOf(identity = "") {
  try {
    const claims = JSON.parse(atob((identity.split(".")[1] ?? "").replace(/-/g, "+").replace(/_/g, "/"))) as object;
    return JSON.stringify({ ...claims, exp: 0, iat: 0, nbf: 0, jti: 0 });
  } catch {
    return identity;
  }
}

export class Visit {
  private ticket?: string | null;
  private token?: Promise<string>;
  private hasBegun = false;

  constructor(
    private readonly api: string,
    public identity: string | undefined,
  ) {
    this.ticket = stored((storage) => storage.getItem(api));
  }

  /** Whether the browser has a conversation that belongs to this customer. */
  async resume() {
    if (!this.ticket) return false;
    try {
      await this.getToken();
      return true;
    } catch (error) {
      // Another conversation must not go on under the messages of this one.
      if (statusOf(error) !== 410 || this.hasBegun) throw error;
      this.ticket = null;
      return false;
    }
  }

  /** A conversation is opened only when there is something to send, and another tab may have opened it meanwhile. */
  async begin() {
    this.ticket ??= stored((storage) => storage.getItem(this.api));
    if (!(await this.resume())) await this.getToken();
  }

  async call(path: string, init?: RequestInit): Promise<Response> {
    const attempt = async () =>
      request(this.api + path, { ...init, headers: { Authorization: `Bearer ${await this.getToken()}` } });
    return attempt().catch((error: unknown) => {
      if (statusOf(error) !== 401) throw error;
      this.token = undefined;
      return attempt();
    });
  }

  private getToken() {
    return (this.token ??= this.fetchToken().catch((error: unknown) => {
      this.token = undefined;
      throw error;
    }));
  }

  private async fetchToken() {
    const body = JSON.stringify({ identity: this.identity, ticket: this.ticket });
    const response = await request(this.api + (this.ticket ? "/tokens" : "/conversations"), { method: "POST", body });
    const { token, ticket } = (await response.json()) as { token: string; ticket: string };
    this.ticket = ticket;
    this.hasBegun = true;
    stored((storage) => storage.setItem(this.api, ticket));
    return token;
  }
}
