// What a RunStore offers besides, if several processes may work on one of its runs at once.
import type { Json } from "../values.ts";

export interface LeaseOptions {
  /** A hash of all that decides what a page gives. The processes of one run have the same. */
  version?: string;
  /** Ends the waiting for the store's server, and for other processes. */
  signal?: AbortSignal;
  notice?: (message: string) => void;
  /** The process only wants the task's logins and its hosts' pace. It joins no run, and does not make the task count as leased. */
  isVisitor?: boolean;
}

/** Another process that works on the task. */
export interface Peer {
  /** Its machine and process id. */
  name: string;
  version: string;
}

/** Runs an action while no other process of the task runs one. It is begun again if a pause costs it its lock. */
export type Alone = <Result>(action: () => Promise<Result>) => Promise<Result>;

export interface SharedTask {
  alone: Alone;
  /** Those in the task's open run, including any that has died too lately for it to show. */
  peers(): Promise<Peer[]>;
  /** Waits until one of them gives a sign of life, or all are taken for dead. */
  livePeer(): Promise<Peer | undefined>;
  hosts: HostLedger;
  sessions: Sessions;
  /** Stores a value for the task, and gives the one before it. */
  swap(name: string, value: Json): Promise<Json>;
}

export interface SharedRun<Run> {
  alone: Alone;
  /** Waits until no other process has the key. This one has it until it commits `Changes.released`, or dies. */
  reserve(key: string): Promise<void>;
  /** The run as it ended, if another process has ended it. */
  outcome(): Promise<Run | undefined>;
  /** Whether so many records wait in the outbox, from all processes together, that fetching should pause. */
  isBacklogged(): Promise<boolean>;
}

/** A commit was refused whole, because some of its jobs have passed to another process. */
export class StaleWorkError extends Error {
  constructor(readonly jobs: ReadonlySet<number>) {
    super("another process has taken over some of the jobs");
  }
}

export interface HostEntry<State> {
  host: string;
  /** 0 for a host that has no entry. */
  revision: number;
  state?: State;
}

/** Where processes agree on their shares of each host. Both methods throw UnavailableError instead of waiting. */
export interface HostLedger {
  /** How long a share lasts unless it is renewed. */
  readonly termMs: number;
  /** `now` is by the store's clock. */
  read<State>(hosts: string[]): Promise<{ now: number; entries: HostEntry<State>[] }>;
  /** Writes the entries that still have the revision that was read, and gives their hosts. */
  write<State>(entries: HostEntry<State>[]): Promise<Set<string>>;
}

/** The cookies that came of one login, or of none. */
export interface Session {
  id: string;
  /** Whether another live process has cookies of this task. */
  isInUse: boolean;
}

/** By domain, path and name. */
export type SiteCookies = Record<string, string>;

/** A task's cookies. Each `owner`, a hash of the credentials, has one session at a time. */
export interface Sessions {
  /** A lock of its own, since a login may be needed at any point of a run. */
  alone: Alone;
  /** Of the sessions that 0.1.0 stored in clear, keeps the owner's under a new name, and drops the task's others. */
  encryptOld(owner: string, name: string, encrypt: (cookie: Json) => string): Promise<void>;
  current(owner: string): Promise<Session | undefined>;
  /** Replaces the owner's session, and gives the new one's id. The cookies are by site. */
  begin(owner: string, cookies: Map<string, SiteCookies>): Promise<string>;
  read(session: string, site: string): Promise<SiteCookies | undefined>;
  /** Adds to a site's cookies. Does nothing if the session has been replaced. */
  add(session: string, site: string, cookies: SiteCookies): Promise<void>;
}
