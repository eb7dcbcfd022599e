// How a run has its orders carried out: on the workers or, for a trial, with only the filters there.
import type { Plan } from "../../rdf/plan.ts";
import type { Page } from "../contracts/fetcher.ts";
import type { ReadContext } from "../read/context.ts";
import { carryOut, type Order, type Report } from "../read/order.ts";
import { release } from "../release.ts";
import { secretsOf } from "../secrets/secrets.ts";
import type { Link, Opened } from "./link.ts";
import type { Extraction, PageResult } from "./protocol.ts";
import type { WorkerPool } from "./worker-pool.ts";

export interface Extracting {
  /** Gives a PageResult as JSON. */
  extract(plan: Plan, extraction: Extraction): Promise<string>;
}

export interface Readers {
  /** Whether they can read a page whose bytes are held elsewhere. */
  readonly holdsBodies: boolean;
  /** True while so many pages wait for them that fetching should pause. */
  readonly isBacklogged: boolean;
  carryOut(order: Order): Promise<Report>;
  /** A copy, without secrets. */
  bytesOf(page: Page): Promise<Uint8Array>;
  /** Frees the bytes of a page that has been read. */
  release(page: Page): void;
  close(): Promise<void>;
}

/** Places rows on this thread. */
export function localReaders(context: ReadContext, filters: Extracting): Readers {
  const extract = async (extraction: Extraction): Promise<PageResult> =>
    JSON.parse(await filters.extract(context.plan, extraction)) as PageResult;
  return {
    holdsBodies: false,
    isBacklogged: false,
    carryOut: (order) => carryOut(context, order, { extract }),
    bytesOf: ({ bytes }) => Promise.resolve(Buffer.from(bytes)),
    release: () => undefined,
    close: () => Promise.resolve(),
  };
}

/** Opens a run on each worker that is given one of its orders. */
export class PooledReaders implements Readers {
  readonly holdsBodies = true;
  readonly #local: Readers;
  readonly #opened = new Map<Link, Opened<object>>();

  constructor(
    private readonly context: ReadContext,
    private readonly pool: WorkerPool,
  ) {
    this.#local = localReaders(context, pool);
  }

  get isBacklogged(): boolean {
    return this.pool.isBacklogged;
  }

  async carryOut(order: Order): Promise<Report> {
    const { plan } = this.context;
    const secrets = secretsOf(plan);
    if (secrets.all.length > 0) {
      // Only this thread learns tokens.
      if (secrets.tokensOf(order.extraction?.filters ?? []).length > 0) return this.#local.carryOut(order);
      order.secrets = secrets.all;
    }
    const report = await this.pool.run<Report>(plan, order, async (link) => {
      const { id, ready } = this.#openOn(link);
      await ready;
      return { to: id, order, isUrgent: order.isUrgent };
    });
    for (const echo of report.echoes ?? []) secrets.addEcho(echo);
    return report;
  }

  async bytesOf(page: Page): Promise<Uint8Array> {
    if (!page.held) return this.#local.bytesOf(page);
    const bytes = await this.pool.bytesOf(page.held);
    return "path" in page.held ? bytes : secretsOf(this.context.plan).maskBytes(bytes, page.contentType);
  }

  release({ bytes, held }: Page): void {
    if (held) this.pool.release(held);
    else release(bytes);
  }

  /** It does not wait, since a thread may be busy with another task's page. */
  close(): Promise<void> {
    for (const opened of this.#opened.values()) void opened.close();
    return Promise.resolve();
  }

  #openOn(link: Link): Opened<object> {
    const { plan, run, clock, resumedAt, reads } = this.context;
    let opened = this.#opened.get(link);
    if (!opened) this.#opened.set(link, (opened = link.open("run", { plan, run, clock, resumedAt }, reads)));
    return opened;
  }
}
