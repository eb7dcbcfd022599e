import path from "node:path";
import { HostMemory } from "../adapters/http/host-memory.ts";
import { Politeness } from "../adapters/http/politeness.ts";
import { shareHosts } from "../adapters/state/shared-hosts.ts";
import type { StateFolder } from "../adapters/state/state-folder.ts";
import { packageFile } from "../engine/package.ts";
import { WorkerPool } from "../engine/workers/worker-pool.ts";
import type { Plan } from "../rdf/plan.ts";
import { withLibraries } from "../services/run/library-inputs.ts";
import { TrialCache } from "./trial/cache.ts";
import { fetchAgain } from "./trial/fetch-again.ts";
import type { Specimen } from "./trial/inputs.ts";
import type { Outside, Supply } from "./trial/supplier.ts";
import { runTrial, type Trial } from "./trial/trial.ts";

export interface TryOptions {
  filter?: string;
  pages?: number;
  /** Pages that were cached before this time are fetched again. */
  freshSince?: number;
  signal?: AbortSignal;
}

/** Connects trials to the web, the databases and the workers, as the Runtime does for runs. */
export class Workbench {
  readonly workers = new WorkerPool(packageFile("dist/app/worker.js"));
  readonly #politeness: Politeness;
  readonly #failures: Supply["failures"] = new Map();
  #leaveHosts: Promise<() => Promise<void>> | undefined;

  constructor(readonly folder: StateFolder) {
    this.#politeness = new Politeness(Infinity, new HostMemory(folder.hostsFolder));
  }

  async try(plan: Plan, { freshSince, ...options }: TryOptions = {}): Promise<Trial> {
    const cache = new TrialCache(this.folder.trialsFolder);
    const supply = this.#supplyFor(plan, freshSince);
    return runTrial(plan, { ...options, supply, workers: this.workers, now: await cache.clockFor(plan, freshSince) });
  }

  /** Today's version of a page that was kept. */
  fetchAgain(plan: Plan, specimen: Specimen, { freshSince, signal }: TryOptions): Promise<Specimen | undefined> {
    return fetchAgain(plan, specimen, this.#supplyFor(plan, freshSince), signal);
  }

  async close(): Promise<void> {
    await this.workers.close();
    await this.#politeness.close();
    await (
      await this.#leaveHosts?.catch(() => undefined)
    )?.();
  }

  #supplyFor(plan: Plan, freshSince: number | undefined): Supply {
    const answers = new TrialCache(this.folder.trialsFolder).answersFor(plan);
    return {
      answers,
      freshSince,
      failures: this.#failures,
      connect: (scratch, signal) => this.#connect(plan, scratch, signal),
    };
  }

  async #connect(plan: Plan, scratch: string, signal: AbortSignal): Promise<Outside> {
    const { folder } = this;
    const { WebFetcher } = await import("../adapters/http/web-fetcher.ts");
    const { readLoginForm } = await import("../filters/page/login-form.ts");
    await (this.#leaveHosts ??= shareHosts(this.#politeness, folder)).catch((error: unknown) => {
      this.#leaveHosts = undefined;
      throw error;
    });
    const web = new WebFetcher({
      plan,
      signal,
      politeness: this.#politeness,
      readForm: (page, selector) => Promise.resolve(readLoginForm(page, selector)),
      filesFolder: path.join(scratch, "files"),
      cookieFile: path.join(scratch, "cookies.json"),
      screenshots: folder.screenshots,
    });
    return {
      fetcher: await withLibraries(web, plan, folder),
      hasCookies: () => web.hasCookies,
      query: async (database, statements) =>
        (await import("./trial/queries.ts")).queryReadOnly(plan, database, statements, folder.dataFile),
    };
  }
}
