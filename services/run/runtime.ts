import { HostMemory } from "../../adapters/http/host-memory.ts";
import type { FormReader } from "../../adapters/http/login.ts";
import { Politeness } from "../../adapters/http/politeness.ts";
import type { WebFetcherOptions } from "../../adapters/http/web-fetcher.ts";
import { maxRequests } from "../../adapters/process-settings.ts";
import type { StateFolder } from "../../adapters/state/state-folder.ts";
import type { RunStore, TaskLease } from "../../engine/contracts/run-store.ts";
import type { FinishHook } from "../../engine/contracts/run-summary.ts";
import type { SharedTask } from "../../engine/contracts/sharing.ts";
import { type Dependencies, mayHoldRecords } from "../../engine/run/dependencies.ts";
import { TaskRun, type TaskRunOptions } from "../../engine/run/task-run.ts";
import type { Plan } from "../../rdf/plan.ts";
import type { LoadedTask } from "../rules/load.ts";
import { withLibraries } from "./library-inputs.ts";
import { openSinks } from "./sinks.ts";
import { createTarget } from "./targets.ts";
import { checkOwner } from "./task-owner.ts";
import { Threads } from "./threads.ts";

const readLoginForm: FormReader = async (page, selector) =>
  (await import("../../filters/page/login-form.ts")).readLoginForm(page, selector);

async function finishHooksOf({ filters, directory }: Plan): Promise<FinishHook[]> {
  const hooks: FinishHook[] = [];
  for (const { name, options } of filters.flatMap((filter) => (filter.class?.hasOnRunEnd ? filter.class : []))) {
    const { Class } = await (await import("../rules/classes.ts")).loadClass(name, "FilterThread", directory);
    hooks.push({ name, finish: (summary) => new Class(options, directory).onRunEnd?.(summary) });
  }
  return hooks;
}

/** Connects the engine to its adapters. The tasks that run in one share its workers and its politeness towards each host. */
export class Runtime {
  readonly store: RunStore;
  readonly #threads: Threads;
  readonly #maxRequests = maxRequests();
  readonly #politeness: Politeness;
  readonly #visits: TaskLease[] = [];
  #leaveHosts: Promise<() => Promise<void>> | undefined;

  constructor(
    readonly folder: StateFolder,
    /** `sharesHosts`: it keeps to the hosts' limits together with a server's other processes, as with a shared state. */
    private readonly options: { sharesHosts?: boolean; threads?: Threads } = {},
  ) {
    this.#threads = options.threads ?? new Threads();
    this.store = folder.openStore();
    this.#politeness = new Politeness(this.#maxRequests, new HostMemory(folder.hostsFolder));
  }

  start(task: LoadedTask, options: Omit<TaskRunOptions, "source"> = {}): TaskRun {
    // The threads start while the run connects.
    this.#threads.workers();
    const writer = this.#writerFor(task.plan);
    return new TaskRun(task.plan, { ...this.dependencies(task, true), writer }, { ...options, source: task.source });
  }

  /** For a run, and for publishing what a person has approved. */
  dependencies(task: LoadedTask, isRun = false): Dependencies {
    const { folder } = this;
    const { plan } = task;
    const threads = this.#threads;
    return {
      openDesk: async (known, signal, warn) =>
        (await import("../review/open-desk.ts")).openDesk(known, folder, this.dependencies(task), { signal, warn }),
      store: this.store,
      call: async (...values) => (await import("../../adapters/http/call.ts")).call(...values),
      checkOwner: () => checkOwner(task, this.store, folder.url !== undefined),
      scrub: async (known, warn) => (await import("./scrub.ts")).scrub(known, folder, this.store, warn),
      get workers() {
        return threads.workers();
      },
      maxRequests: this.#maxRequests,
      openSinks: () => openSinks(plan, folder),
      loadFinishHooks: () => finishHooksOf(plan),
      createTarget: (block, signal) => createTarget(plan, block, folder, signal),
      createFetcher: async (signal, sharing) => {
        const { WebFetcher } = await import("../../adapters/http/web-fetcher.ts");
        const places = { filesFolder: plan.files ?? folder.filesFolder, cookieFile: folder.cookieFile(plan.id) };
        if (sharing)
          await (
            await import("../../cluster/shared-places.ts")
          ).checkFilesFolder(plan, places.filesFolder, sharing.shared, sharing.warn);
        const shared = sharing?.shared ?? (await this.#visit(plan, signal));
        const shareCookies = shared && (await this.#share(shared));
        if (!shared && this.options.sharesHosts)
          await (this.#leaveHosts ??= import("../../adapters/state/shared-hosts.ts").then(({ shareHosts }) =>
            shareHosts(this.#politeness, folder),
          ));
        const keepMs = isRun && !task.replay ? plan.http.archiveMs : undefined;
        const fetcher = new WebFetcher({
          archive: keepMs ? await (await import("./archive.ts")).openRecorder(task, folder, keepMs) : task.replay,
          plan,
          politeness: this.#politeness,
          workers: isRun ? threads.workers() : undefined,
          shareCookies,
          signal,
          readForm: readLoginForm,
          screenshots: folder.screenshots,
          ...places,
        });
        return withLibraries(fetcher, plan, folder);
      },
    };
  }

  async close(): Promise<void> {
    await this.#threads.close();
    await this.#politeness.close();
    await (
      await this.#leaveHosts
    )?.();
    for (const lease of this.#visits.splice(0)) await lease.release();
    await this.store.close();
  }

  /**
   * A shared state's server does its own writing. A DatabaseTask stays on the main thread, where it shares its modules
   * with the program that runs it, and so does review, which fetches.
   */
  #writerFor(plan: Plan): Dependencies["writer"] {
    if (this.folder.url !== undefined || mayHoldRecords(plan) || plan.blocks.some((block) => block.class))
      return undefined;
    const thread = this.#threads.writer();
    return { open: (...values) => thread.open(this.folder.path, ...values) };
  }

  /** What is fetched outside a run, such as an approved record's files, keeps to a shared state's limits too. */
  async #visit(plan: Plan, signal: AbortSignal): Promise<SharedTask | undefined> {
    if (this.folder.url === undefined) return undefined;
    const lease = await this.store.lease(plan.id, { isVisitor: true, signal });
    this.#visits.push(lease);
    return lease.shared;
  }

  /** Joins the other processes in their politeness towards each host, and gives the way to join them in their cookies. */
  async #share(shared: SharedTask): Promise<WebFetcherOptions["shareCookies"]> {
    await this.#politeness.share(shared.hosts);
    const { SharedCookies } = await import("../../adapters/http/shared-cookies.ts");
    return (cookies) => new SharedCookies(cookies, shared.sessions);
  }
}
