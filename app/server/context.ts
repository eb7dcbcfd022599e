import type { FastifyRequest } from "fastify";
import type { Knex } from "knex";
import type { Logger } from "pino";
import type { Registry } from "prom-client";
import type { StateFolder } from "../../adapters/state/state-folder.ts";
import type { Leadership } from "../../cluster/leadership.ts";
import type { ClusterNode } from "../../cluster/node/node.ts";
import type { ServedTask } from "../../engine/contracts/rule-version.ts";
import type { RunStore } from "../../engine/contracts/run-store.ts";
import type { RunSummary } from "../../engine/run/summary.ts";
import type { Cipher } from "../../engine/secrets/cipher.ts";
import type { SearchService } from "../../search/service.ts";
import type { Settings } from "../../services/settings/settings.ts";
import type { Operations } from "../operations/pool.ts";
import type { Route } from "./route.ts";

/** The tasks of the served folder, each in its last good version. */
export interface Tasks {
  list(): ServedTask[];
  /** Throws a NotFoundError. */
  get(id: string): ServedTask;
  /** The ids of the tasks that have a process on this node. */
  running(): string[];
  /** The ids of the tasks whose rule here differs from the cluster's. */
  differing(): string[];
  /** Asks for a run, which begins as soon as it can. Throws a ConflictError if the task is running. */
  start(id: string, options: { by: string; mode?: "fresh" | "retry" }): Promise<void>;
  /** Writes a rule file, by its name within the folder, and loads it. Throws a RuleError, and writes nothing, if it is wrong. */
  save(file: string, text: string): Promise<void>;
  /** Told of each run that this node has seen to its end. `error` says why one could not go on. */
  onRunEnd(listener: (end: { task: string; summary?: RunSummary; error?: string }) => void): void;
}

/** What the parts of a server share. */
export interface ServerContext {
  rulesFolder: string;
  state: StateFolder;
  store: RunStore;
  /** The service database. */
  db: Knex;
  log: Logger;
  metrics: Registry;
  leadership: Leadership;
  /** Set on a node that listens for others. The cipher is that of the cluster's secret. */
  cluster?: { node: ClusterNode; cipher: Cipher };
  tasks: Tasks;
  search: SearchService;
  settings: Settings;
  /** Child processes, for work that is slow or runs a rule. */
  operations: Operations;
  /** The server's address as a client should write it, such as `https://sluice.example.com`. */
  originOf(request: FastifyRequest): string;
  /** Records who did what. With `db`, the entry commits with that transaction. */
  audit(entry: { by: string; action: string; subject: string; detail?: string }, db?: Knex): Promise<void>;
}

/** Housekeeping, which runs on the scheduler. */
export interface Chore {
  name: string;
  /** As in a rule's `autotime`. */
  autotime: string;
  /** True for work on a node's own files. Other chores run on the leader alone. */
  onEveryNode?: boolean;
  run(): Promise<void>;
}

export interface ServerPart {
  routes: Route[];
  chores?: Chore[];
  /** Called once the server listens. */
  start?(): Promise<void>;
  close?(): Promise<void>;
}

export type PartFactory = (context: ServerContext) => Promise<ServerPart>;
