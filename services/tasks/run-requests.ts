import { randomUUID } from "node:crypto";
import type { Knex } from "knex";
import type { StoredRun } from "../../engine/contracts/run-store.ts";
import { toColumns, toFields } from "./tables.ts";

/** As many as the store keeps runs. */
const REQUESTS_KEPT = 100;
const CLAIM_LASTS_MS = 30_000;
const STOP_TAKES_MS = 15_000;

/** The wish that a task be run. It stays open, through any crash, until its run has ended. A task has one at most. */
export interface RunRequest {
  id: number;
  task: string;
  /** The due time that it serves, if a schedule made it. */
  due: number | null;
  requestedBy: string;
  mode: "fresh" | "retry" | null;
  /** The version of the rule that a node of a cluster must have to work on it. */
  version: string;
  /** Stored with the run that it begins, so that it never begins two. */
  trigger: string;
  run: number | null;
  /** `failed` means that its run could not go on. One that ended with failed pages is `done`. */
  status: "open" | "done" | "stopped" | "failed";
  error: string | null;
  requestedAt: number;
  closedAt: number | null;
  claimedAt: number;
}

type Row = Pick<RunRequest, "id" | "task"> & Record<string, unknown>;

export type NewRequest = Pick<RunRequest, "task" | "requestedBy" | "version"> &
  Partial<Pick<RunRequest, "due" | "mode">>;

/** Whether processes may still be winding up for a request that was stopped. Later ones are a command's. */
export function isStopping(request: RunRequest | undefined): boolean {
  return request?.status === "stopped" && Date.now() - (request.closedAt ?? 0) < STOP_TAKES_MS;
}

export class RunRequests {
  constructor(private readonly db: Knex) {}

  /** Gives false if the task has an open request, or has had one for that due time. */
  async add(request: NewRequest): Promise<boolean> {
    const added = await this.#requests()
      .insert(toColumns({ ...request, trigger: randomUUID(), status: "open", requestedAt: Date.now() }))
      .onConflict()
      .ignore()
      .returning("id");
    return added.length > 0;
  }

  /** The oldest first. */
  async open(): Promise<RunRequest[]> {
    return read(this.#requests().whereRaw("status = 'open'").orderBy("id"));
  }

  async latest(task: string): Promise<RunRequest | undefined> {
    return (await read(this.#requests().where({ task }).orderBy("id", "desc").limit(1)))[0];
  }

  /** The request that began a run, or else the first that took it over. */
  async firstFor({ id, task, trigger = "" }: StoredRun): Promise<RunRequest | undefined> {
    const served = this.#requests().where({ task }).whereRaw("(run = ? or ?? = ?)", [id, "trigger", trigger]);
    return (await read(served.orderBy("id").limit(1)))[0];
  }

  /** Gives false if it has been closed or renewed since it was read. So only one node ever closes a request. */
  async update({ id, trigger }: RunRequest, change: Partial<RunRequest>): Promise<boolean> {
    return (await this.#requests().where({ id, trigger, status: "open" }).update(toColumns(change))) > 0;
  }

  /** Lets it begin another run, when the one that it had cannot be resumed. */
  renew(request: RunRequest): Promise<boolean> {
    return this.update(request, { trigger: randomUUID(), run: null, mode: "fresh" });
  }

  /** Gives true to one node only, until that node has had time to begin. */
  async claim({ id }: RunRequest, now: number): Promise<boolean> {
    const unclaimed = this.#requests()
      .where({ id })
      .where("claimed_at", "<", now - CLAIM_LASTS_MS);
    return (await unclaimed.update({ claimed_at: now })) > 0;
  }

  /** Gives false if the task has no open request. */
  async stop(task: string): Promise<boolean> {
    return (
      (await this.#requests().where({ task, status: "open" }).update({ status: "stopped", closed_at: Date.now() })) > 0
    );
  }

  async prune(): Promise<void> {
    for (const task of await this.#requests().distinct("task").pluck("task")) {
      const newestToGo = await this.#requests().where({ task }).orderBy("id", "desc").offset(REQUESTS_KEPT).first();
      if (newestToGo) await this.#requests().where({ task }).where("id", "<=", newestToGo.id).delete();
    }
  }

  #requests(): Knex.QueryBuilder<Row, Row[]> {
    return this.db("run_requests");
  }
}

async function read(query: PromiseLike<object[]>): Promise<RunRequest[]> {
  return (await query).map(toFields) as RunRequest[];
}
