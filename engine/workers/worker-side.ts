import { writeSync } from "node:fs";
import { inspect } from "node:util";
import type { MessagePort } from "node:worker_threads";
import type { FilterPlan } from "../../rdf/plan.ts";
import { messageOf, PageError } from "../errors.ts";
import { memoize } from "../lazy.ts";
import { pack } from "../processes/channel.ts";
import { type ReadContext, readContextOf, type RunFacts, type RunReads } from "../read/context.ts";
import { carryOut, type Filters, type Order, type Report } from "../read/order.ts";
import type { TableSplitter } from "../read/parts.ts";
import { release } from "../release.ts";
import { maskResult } from "../secrets/results.ts";
import { secretsOf } from "../secrets/secrets.ts";
import { bytesOf, dropFromMemory } from "./held-bodies.ts";
import { type Factory, Link } from "./link.ts";
import type { Extraction, HeldBodies, PageResult, WorkerJob, WorkerPlan, WorkerReply } from "./protocol.ts";
import { TurnBoard } from "./turn-board.ts";
import { Turns } from "./turns.ts";

const MAX_PLANS = 64;

/** Runs one plan's filters. */
export interface PlanFilters {
  extract(extraction: Extraction): Promise<PageResult>;
  split: TableSplitter;
}

export interface WorkerParts {
  filtersFor(plan: WorkerPlan, onTurn: (filter: FilterPlan, remainingMs: number) => void): PlanFilters;
  senderFor(settings: never, busyMs: () => number): Promise<object>;
}

interface OpenRun {
  context: ReadContext;
  filters: PlanFilters;
}

/** What a worker thread does with its jobs. */
export class WorkerSide {
  readonly #link: Link;
  readonly #turns: Turns;
  readonly #filtersOfJson = memoize((json) => this.#filtersFor(JSON.parse(json) as WorkerPlan), MAX_PLANS);

  constructor(
    port: MessagePort,
    board: Float64Array<SharedArrayBuffer>,
    private readonly parts: WorkerParts,
  ) {
    const factories: Record<string, Factory> = {
      run: (facts: RunFacts, reads: RunReads): OpenRun => ({
        context: readContextOf(facts, reads),
        filters: this.#filtersFor(facts.plan),
      }),
      sender: (settings) => parts.senderFor(settings, () => this.#turns.busyMs),
      bodies: (): HeldBodies => ({ read: (held) => new Uint8Array(bytesOf(held)) }),
    };
    this.#link = new Link(port, factories);
    this.#turns = new Turns(new TurnBoard(board), this.#link.flush);
  }

  /** An error would lose its class and its code on the way, so it is part of the reply. */
  async perform(job: WorkerJob): Promise<WorkerReply> {
    const { to, order } = job;
    try {
      if (typeof to === "number") return { result: await this.#carryOut(job, await this.#link.object(to)) };
      const extract = async (): Promise<string> =>
        JSON.stringify(await this.#filtersOfJson(to).extract(order as Extraction));
      return { result: await this.#withLock(job, extract) };
    } catch (error) {
      return { error: pack(error) };
    }
  }

  async #carryOut(job: WorkerJob, { context, filters }: OpenRun): Promise<Report> {
    const order = job.order as Order;
    const secrets = secretsOf(context.plan);
    const held = order.extraction?.source.kind === "page" ? order.extraction.source.held : undefined;
    const extract = async (extraction: Extraction): Promise<PageResult> => {
      const { source } = extraction;
      const bytes = held && bytesOf(held);
      if (bytes && source.kind === "page")
        source.bytes = "path" in held ? bytes : secrets.maskBytes(bytes, source.contentType);
      const page = await filters.extract(extraction);
      const hasClasses = context.topology.reader(extraction.filters).classes.length > 0;
      if (bytes && !hasClasses) release(bytes);
      // What a class yields may be anything, and is taken as JSON would have it.
      if (!hasClasses && !order.secrets) return page;
      return JSON.parse(maskResult(secrets, extraction.filters, JSON.stringify(page))) as PageResult;
    };
    const inTurns: Filters = {
      extract: (extraction) => this.#withLock(job, () => extract(extraction)),
      split: (...values) => this.#withLock(job, () => filters.split(...values)),
    };
    if (order.secrets) secrets.adopt(order.secrets);
    try {
      const report = await carryOut(context, order, inTurns);
      if (order.secrets) report.echoes = secrets.echoes;
      return report;
    } finally {
      if (held && "id" in held) dropFromMemory(held.id);
    }
  }

  #withLock<Result>({ id, isUrgent = false }: WorkerJob, work: () => Promise<Result>): Promise<Result> {
    return this.#turns.take(id, isUrgent, work).catch((error: unknown) => {
      if (process.env.SLUICE_DEBUG) writeSync(2, `${inspect(error)}\n`);
      throw error instanceof PageError ? error : new PageError("filter-error", messageOf(error));
    });
  }

  #filtersFor(plan: WorkerPlan): PlanFilters {
    return this.parts.filtersFor(plan, (filter, remainingMs) =>
      this.#turns.note(plan.filters.indexOf(filter), remainingMs),
    );
  }
}
