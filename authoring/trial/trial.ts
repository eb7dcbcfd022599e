// A trial is a run of the engine's own jobs, with a budget of pages, a throwaway state and no database to publish to.
import { setMaxListeners } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { ROWS_AT_ONCE } from "../../adapters/database/driver.ts";
import { SqliteRunStore } from "../../adapters/state/sqlite-store.ts";
import type { Changes, Job, Problem, RunState } from "../../engine/contracts/run-store.ts";
import type { Target } from "../../engine/contracts/target.ts";
import { layoutOf } from "../../engine/records/record-view.ts";
import { addChanges, noChanges } from "../../engine/publish/changes.ts";
import type { JobContext } from "../../engine/run/context.ts";
import { readsOf } from "../../engine/run/reads.ts";
import { type Extracting, localReaders } from "../../engine/workers/readers.ts";
import { Journal } from "../../engine/publish/journal.ts";
import { Performer } from "../../engine/schedule/performer.ts";
import { Reporter } from "../../engine/run/reporter.ts";
import { requestFor } from "../../engine/schedule/requests.ts";
import { readContextOf } from "../../engine/read/context.ts";
import type { Work } from "../../engine/schedule/work.ts";
import { digestOf } from "../../engine/values.ts";
import type { Extraction, FilterResult, PageResult } from "../../engine/workers/protocol.ts";
import type { Plan } from "../../rdf/plan.ts";
import { Budget } from "./budget.ts";
import { type Exchange, questionOf, Supplier, type Supply } from "./supplier.ts";

const DEFAULT_PAGES = 3;
const ALL_JOBS = 1_000_000;

export interface TrialOptions {
  supply: Supply;
  workers: Extracting;
  now: number;
  /** The most pages for each filter. */
  pages?: number;
  /** Runs only this filter, and those that lead to it. */
  filter?: string;
  signal?: AbortSignal;
}

/** One source, and what some filters made of it. */
export interface Visit {
  /** The same in every trial that makes the same request. */
  id: string;
  extraction: Extraction;
  result: PageResult;
  /** Its rows count: it is no part of a merge, and does not repeat an earlier page. */
  isPlaced: boolean;
  /** It is not the first page of its `<page>`, or it was reached by `<follow>`. */
  isFurther: boolean;
  exchange?: Exchange;
}

export interface Trial {
  plan: Plan;
  now: number;
  pages: number;
  filter?: string;
  visits: Visit[];
  exchanges: Exchange[];
  problems: Problem[];
  warnings: string[];
  cutShort: Set<string>;
}

export async function runTrial(plan: Plan, options: TrialOptions): Promise<Trial> {
  const { filter, now, pages = DEFAULT_PAGES } = options;
  const budget = new Budget(plan, pages, filter);
  const trial: Trial = {
    plan,
    now,
    pages,
    filter,
    visits: [],
    exchanges: [],
    problems: [],
    warnings: [],
    cutShort: budget.cutShort,
  };
  const reporter = new Reporter(plan, (event) => event.kind === "warning" && trial.warnings.push(event.message));
  const ended = new AbortController();
  const signal = AbortSignal.any([ended.signal, ...(options.signal ? [options.signal] : [])]);
  setMaxListeners(0, signal);

  const scratch = await mkdtemp(path.join(tmpdir(), "sluice-trial-"));
  const store = new SqliteRunStore(scratch);
  const supplier = new Supplier(options.supply, scratch, signal);
  const lease = await store.lease(plan.id);
  try {
    const layout = layoutOf(plan);
    const state = await lease.begin({ planDigest: "", layout, source: { file: "", params: {} }, startedAt: now });
    const clock = { now, timezone: plan.timezone, localZone: plan.localZone };
    const facts = { plan: { ...plan, filters: budget.filters, blocks: [] }, run: state.run, clock };
    await work(trial, budget, supplier, {
      ...readContextOf(facts, readsOf(store, state, unkeptJournal(state), supplier, [])),
      state,
      signal,
      notice: reporter.notice,
      warn: reporter.warn,
      fetcher: supplier,
      workers: options.workers,
      targets: new Map(plan.blocks.map(({ id }) => [id, queriedOnly(id, supplier)])),
      isFirstRun: true,
      earliest: 0,
    });
    return { ...trial, exchanges: [...supplier.exchanges.values()] };
  } catch (error) {
    if (error instanceof Error) Object.defineProperty(error, "message", { value: reporter.redact(error.message) });
    throw error;
  } finally {
    ended.abort();
    await supplier.close();
    await lease.release();
    await store.close();
    await rm(scratch, { recursive: true, force: true });
  }
}

type Shared = Omit<JobContext, "journal" | "readers"> & { workers: Extracting };

/** Goes in waves, so that which pages are read never depends on which answer came first. */
async function work(trial: Trial, budget: Budget, supplier: Supplier, shared: Shared): Promise<void> {
  const { state } = shared;
  await state.commit({ ...noChanges(), ...(await performerOf(shared, shared.workers).seed()) });
  let waiting: { job: Job; work: Work }[] = [];
  for (;;) {
    shared.signal.throwIfAborted();
    const claimed = (await state.claim(ALL_JOBS, ALL_JOBS, new Map())).sort((a, b) => a.id - b.id);
    if (claimed.length + waiting.length === 0 && !(await state.awaitMoreWork())) return;
    const { now, later, never } = budget.divide([
      ...waiting,
      ...claimed.map((job) => ({ job, work: JSON.parse(job.work) as Work })),
    ]);
    waiting = later;
    const all = { ...noChanges(), finished: never.map(({ job }) => job.id) };
    for (const { work: done, changes, visit } of await Promise.all(
      now.map((each) => perform(each.job, each.work, supplier, shared)),
    )) {
      addChanges(all, changes);
      if (visit) trial.visits.push(visit);
      for (const { filter, isCut, next } of visit?.result.results ?? [])
        if (isCut && !next) budget.cutShort.add(filter);
      if (!visit?.result.results.some(({ rows }) => rows.length > 0)) budget.noteEmpty(done);
    }
    trial.problems.push(...all.problems);
    await state.commit(all);
  }
}

async function perform(
  job: Job,
  work: Work,
  supplier: Supplier,
  shared: Shared,
): Promise<{ work: Work; changes: Partial<Changes>; visit?: Visit }> {
  let seen: Pick<Visit, "extraction" | "result"> | undefined;
  const extract = async (plan: Plan, extraction: Extraction): Promise<string> => {
    const { source } = extraction;
    const copy = source.kind === "page" ? { ...source, bytes: Buffer.from(source.bytes) } : source;
    const json = await shared.workers.extract(plan, { ...extraction, source: copy, inspect: true });
    seen = { extraction, result: JSON.parse(json) as PageResult };
    return json;
  };
  const changes = await performerOf(shared, { extract }).perform(job);
  if (!seen) return { work, changes };
  const { filters } = seen.extraction;
  const isPlaced = filters.some((id) => changes.counts?.[`rows ${id}`]);
  if (work.kind !== "page")
    return { work, changes, visit: { ...seen, id: digestOf(job.work).slice(0, 16), isPlaced, isFurther: false } };
  const question =
    work.via === "download"
      ? { kind: "file", subject: work.url }
      : questionOf(requestFor(work, shared.topology.filter(filters[0] ?? ""), shared.clock));
  const isFurther = (work.series?.index ?? 0) > 0 || work.via === "link" || work.via === "class";
  const key = digestOf(question);
  return {
    work,
    changes,
    visit: { ...seen, id: key.slice(0, 16), isPlaced, isFurther, exchange: supplier.exchanges.get(key) },
  };
}

function performerOf(shared: Shared, filters: Extracting): Performer {
  return new Performer({ ...shared, journal: unkeptJournal(shared.state), readers: localReaders(shared, filters) });
}

/** What a run notes there is its cache of results, without which every job extracts, and so is seen. */
function unkeptJournal(state: RunState): Journal {
  return new Journal({ cached: () => Promise.resolve(undefined) }, state, () => undefined);
}

function queriedOnly(database: string, supplier: Supplier): Pick<Target, "query" | "holds"> {
  return {
    holds: () => Promise.resolve([]),
    async query(statements, take) {
      const rows = await supplier.query(database, statements);
      for (let from = 0; from < rows.length; from += ROWS_AT_ONCE) await take(rows.slice(from, from + ROWS_AT_ONCE));
    },
  };
}

/** A filter's results in a visit, wherever they stand among the filters that read each other's text. */
export function resultsOf(filter: string, results: FilterResult[]): FilterResult[] {
  return results.flatMap((result) =>
    result.filter === filter ? result : result.rows.flatMap(({ children = [] }) => resultsOf(filter, children)),
  );
}
