import { hostname } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Knex } from "knex";
import type { Logger } from "pino";
import type { Registry } from "prom-client";
import type { StateFolder } from "../../adapters/state/state-folder.ts";
import type { Leadership } from "../../cluster/leadership.ts";
import type { Membership } from "../../cluster/node/open.ts";
import { FolderSync } from "../../cluster/rules/folder-sync.ts";
import { KeptVersions } from "../../cluster/rules/kept-versions.ts";
import type { ServedTask } from "../../engine/contracts/rule-version.ts";
import type { RunStore } from "../../engine/contracts/run-store.ts";
import { Catalogue } from "./catalogue.ts";
import { type Chore, ScheduledChore } from "./chores.ts";
import { Compiler } from "./compiler.ts";
import { LastGood } from "./last-good.ts";
import { type Limits, readLimits } from "./limits.ts";
import { Loop } from "../loop.ts";
import { createRunMetrics } from "./metrics.ts";
import { RuleEditor } from "./rule-editor.ts";
import { editionOf } from "./rule-entry.ts";
import { RuleFolder } from "./rule-folder.ts";
import { RunControl } from "./run-control.ts";
import { RunRequests } from "./run-requests.ts";
import { Scheduler } from "./scheduler.ts";
import { type RunEnd, Supervisor } from "./supervisor.ts";
import { migrateTasks } from "./tables.ts";
import { VersionCheck } from "./version-check.ts";

const SCAN_INTERVAL_MS = 1000;
/** A large folder is looked through less often, so that looking takes a small share of the time. */
const SCAN_REST_FACTOR = 20;
/** The server starts without a rule whose plug-in takes longer than this to load, and takes it in later. */
const PLUGIN_WAIT_MS = 5000;
const DRAIN_MARGIN_MS = 2000;

export interface TaskDependencies {
  rulesFolder: string;
  state: StateFolder;
  store: RunStore;
  /** The service database. */
  db: Knex;
  log: Logger;
  metrics: Registry;
  leadership: Leadership;
  cluster?: Membership;
}

/** Loads the rule folder. Nothing runs until `begin`. */
export async function openTasks(base: TaskDependencies): Promise<ServedTasks> {
  const tasks = new ServedTasks(base, readLimits(process.env));
  await migrateTasks(base.db);
  await tasks.load();
  return tasks;
}

/** The tasks of the served folder, each in its last good version, with their scheduler and the supervisor of their runs. */
export class ServedTasks {
  readonly catalogue: Catalogue;
  readonly editor: RuleEditor;
  readonly control: RunControl;
  readonly supervisor: Supervisor;
  readonly versions: VersionCheck;
  chores: ScheduledChore[] = [];
  readonly #compiler: Compiler;
  /** Both only in a cluster. */
  readonly #sync: FolderSync | undefined;
  readonly #kept: KeptVersions | undefined;
  readonly #scheduler: Scheduler;
  readonly #upkeep: Loop;
  readonly #listeners: ((end: RunEnd) => void)[] = [];
  readonly #seen = new Set<string>();
  #scanMs = 0;

  constructor(
    private readonly base: TaskDependencies,
    private readonly limits: Limits,
  ) {
    const { state, store, db, log, leadership, cluster } = base;
    const wake = (): void => {
      this.#scheduler.wake();
      this.supervisor.wake();
    };
    const folder = new RuleFolder(base.rulesFolder, state.path);
    const lastGood = new LastGood(path.join(state.path, "rules"), state.keyFile, log);
    this.#compiler = new Compiler(limits.loadMs);
    const compile = this.#compiler.compile.bind(this.#compiler);
    this.versions = new VersionCheck(db, leadership, log, cluster !== undefined);
    const remarksOn = this.versions.remarksOn.bind(this.versions);
    this.catalogue = new Catalogue({ folder, lastGood, compile, log, onChange: wake, remarksOn });
    if (cluster) {
      const common = {
        folder: folder.path,
        db,
        cipher: cluster.cipher,
        warn: (text: string) => cluster.node.warn(text),
      };
      this.#sync = new FolderSync({ ...common, good: () => this.catalogue.editions() });
      this.#kept = new KeptVersions({
        ...common,
        compile: async (name, source) => editionOf(name, source, await compile(source)),
        onLoaded: wake,
      });
    }
    this.editor = new RuleEditor(folder, this.catalogue, this.#sync);
    this.control = new RunControl({ db, store, leadership, sharesVersions: cluster !== undefined, wake });
    const scheduled = () => [...this.list().map((task) => this.control.scheduled(task)), ...this.chores];
    this.#scheduler = new Scheduler({ db, leadership, log, scheduled });
    const metrics = createRunMetrics(base.metrics, this.catalogue, () => this.running());
    this.onRunEnd((end) => metrics.ended(end));
    this.supervisor = new Supervisor({
      state: state.address,
      requests: new RunRequests(db),
      store,
      leadership,
      log,
      isShared: state.url !== undefined,
      maxRuns: limits.maxRuns,
      timeouts: limits,
      find: (id) => this.catalogue.find(id),
      findVersion: (id, version) => this.#kept?.find(id, version),
      onEnd: (end) => this.#announce(end),
      onCrash: (task) => metrics.crashed(task),
    });
    const restMs = (): number => Math.max(SCAN_INTERVAL_MS, this.#scanMs * SCAN_REST_FACTOR);
    this.#upkeep = new Loop("watching the rule folder", log, () => this.#keepUp(), restMs);
  }

  list(): ServedTask[] {
    return this.catalogue.list();
  }

  /** Throws a NotFoundError. */
  get(id: string): ServedTask {
    return this.catalogue.get(id);
  }

  /** The ids of the tasks that have a process on this node. */
  running(): string[] {
    return this.supervisor.running();
  }

  /** The ids of the tasks whose rule here differs from the cluster's. */
  differing(): string[] {
    return this.versions.differing();
  }

  /** Asks for a run, which begins as soon as it can. Throws a ConflictError if the task is running. */
  async start(id: string, options: { by: string; mode?: "fresh" | "retry" }): Promise<void> {
    // It may have been saved on another node a moment ago.
    if (this.#sync) await this.load();
    await this.control.start(this.get(id), options);
  }

  /** Writes a rule file, by its name within the folder, and loads it. Throws a RuleError, and writes nothing, if it is wrong. */
  async save(file: string, text: string): Promise<void> {
    await this.editor.save(file, text, "anything");
  }

  /** Told of each run that this node has seen to its end. */
  onRunEnd(listener: (end: RunEnd) => void): void {
    this.#listeners.push(listener);
  }

  async load(): Promise<void> {
    await this.#sync?.sync();
    await this.catalogue.scan();
    while (this.catalogue.isLoading && !this.#compiler.isHeldUp(PLUGIN_WAIT_MS))
      await Promise.race([this.catalogue.loaded(), sleep(SCAN_INTERVAL_MS, undefined, { ref: false })]);
    await this.#kept?.keep(this.catalogue.editions());
  }

  /** Starts the schedules and the chores, and resumes the runs that were cut short. */
  begin(chores: Chore[]): Promise<void> {
    const { state, db, log } = this.base;
    const pruning: Chore = {
      name: "prune run requests",
      autotime: "03:40",
      run: () => this.control.prune().then(() => this.#kept?.prune()),
    };
    const node = state.url === undefined ? "this machine" : (state.node ?? hostname());
    this.chores = [...chores, pruning].map((chore) => new ScheduledChore(chore, node, db, log));
    for (const part of [this.#upkeep, this.supervisor, this.#scheduler]) part.start();
    return Promise.resolve();
  }

  /** Starts nothing more, and stops the runs in hand so that they can be resumed. */
  async drain(): Promise<void> {
    const stopped = Promise.all([this.#upkeep.stop(), this.#scheduler.stop(), this.supervisor.stop()]);
    this.#compiler.close();
    const settled = stopped.then(() => Promise.all([this.catalogue.loaded(), ...this.chores.map(({ idle }) => idle)]));
    // A long chore, or a database that is away, must not hold the server past the time in which runs are ended.
    await Promise.race([settled, sleep(this.limits.stopMs + DRAIN_MARGIN_MS, undefined, { ref: false })]);
  }

  async #keepUp(): Promise<void> {
    const startedAt = performance.now();
    await this.catalogue.scan();
    this.#scanMs = Math.min(performance.now() - startedAt, SCAN_INTERVAL_MS);
    await this.#kept?.keep(this.catalogue.editions());
    await this.#sync?.sync();
    if (this.base.state.url !== undefined) await this.versions.compare(this.list());
    for (const task of this.list().filter(({ plan }) => !this.#seen.has(plan.id))) {
      await this.control.resumeIfCutShort(task);
      this.#seen.add(task.plan.id);
    }
  }

  #announce(end: RunEnd): void {
    const { log } = this.base;
    const { task, summary, error } = end;
    const { run, status, pages, records } = summary ?? {};
    if (error !== undefined) log.error({ task, run }, `a run could not go on: ${error}`);
    else log[status === "ok" ? "info" : "warn"]({ task, run, status, pages, records }, "a run has ended");
    for (const listener of this.#listeners) {
      try {
        listener(end);
      } catch (thrown) {
        log.error({ task, err: thrown }, "a run's end was not passed on");
      }
    }
  }
}
