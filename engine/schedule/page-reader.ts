import type { Absence, Page, PageRequest, Validators } from "../contracts/fetcher.ts";
import type { CacheEntry } from "../contracts/run-store.ts";
import { PageError } from "../errors.ts";
import type { Order, Report } from "../read/order.ts";
import type { JobContext } from "../run/context.ts";
import { secretsOf } from "../secrets/secrets.ts";
import { digestOf } from "../values.ts";
import { KeyedQueue } from "../waiting.ts";
import { withoutSessionIds } from "../web/session-ids.ts";
import type { PageResult, Source } from "../workers/protocol.ts";
import { LostBodyError } from "../workers/worker-pool.ts";
import { Answers } from "./answers.ts";
import type { Downloads } from "./downloads.ts";
import { ancestorsFor, extractionFor } from "./extractions.ts";
import { leadsOn, requestFor } from "./requests.ts";
import type { PageWork } from "./work.ts";

const RESULT = ',"result":';

/** `isSuspect`: the site has answered with something else for so long that the page counts as gone. */
export type Missed = Absence & { isSuspect?: boolean };
export type Reading = ({ kind: "read"; skipped: boolean } & Report) | Missed;

/** One reading of a page. */
interface Visit {
  work: PageWork;
  /** The work as the queue has it, if the page's rows are to be placed. */
  stored: string | undefined;
  request: PageRequest;
  requestKey: string;
  cacheKey: string;
  /** The server is asked, whatever this run was told before. */
  isAgain: boolean;
  at: number;
}

/** Has a page's filters read it, and asks the server only if no earlier result will do. */
export class PageReader {
  readonly #requests = new KeyedQueue();
  readonly #answers: Answers;

  constructor(
    private readonly context: JobContext,
    downloads: Downloads,
  ) {
    this.#answers = new Answers(context, downloads);
  }

  async read(work: PageWork, stored?: string, isAgain = false): Promise<Reading> {
    const { journal, state } = this.context;
    const visit = this.#describe(work, stored, isAgain);
    const leave = await this.#requests.enter(visit.requestKey);
    try {
      const earlier = isAgain ? undefined : await journal.cached(visit.cacheKey);
      const reused = this.#reuse(visit, earlier);
      if (reused || !state.shared) return await (reused ?? this.#readAfresh(visit, earlier));
      return await journal.exclusively(visit.requestKey, async () => {
        const latest = isAgain ? undefined : await journal.cached(visit.cacheKey);
        return this.#reuse(visit, latest) ?? this.#readAfresh(visit, latest);
      });
    } finally {
      leave();
    }
  }

  /** Sees to it that neither a retry nor a later run takes what the page has given for an answer. */
  async discard(work: PageWork): Promise<void> {
    const { journal } = this.context;
    const { requestKey, cacheKey } = this.#describe(work, undefined, false);
    for (const key of [requestKey, cacheKey]) {
      const entry = await journal.cached(key);
      if (entry) journal.add({ cache: [{ ...entry, keep: false, failed: true }] });
    }
  }

  #describe(work: PageWork, stored: string | undefined, isAgain: boolean): Visit {
    const { topology, clock, plan, earliest } = this.context;
    const request = requestFor(work, topology.filter(work.filters[0] ?? ""), clock);
    const { method, url, fields, body, render } = request;
    const headers = secretsOf(plan).maskIn(Object.entries(request.headers).sort());
    const requestKey = digestOf([method, url, fields, body, render, work.via === "download", ...headers]);
    const ancestors = ancestorsFor(this.context, work.filters, work.lineage);
    const cacheKey = digestOf([requestKey, topology.reader(work.filters).digest, ancestors, work.data]);
    return { work, stored, request, requestKey, cacheKey, isAgain, at: Math.max(Date.now(), earliest) };
  }

  /** Gives nothing unless the entry is from this run, or recent enough for `revisit`. */
  #reuse(visit: Visit, entry: CacheEntry | undefined): Promise<Reading> | undefined {
    const { clock, journal, run, plan, topology } = this.context;
    if (!entry) return undefined;
    const { revisitMs } = topology.filter(visit.work.filters[0] ?? "");
    const skipped =
      plan.replayAt === undefined && entry.checkedAt < clock.now && clock.now - entry.checkedAt < revisitMs;
    if (entry.run !== run.id) {
      if (!skipped || !entry.keep) return undefined;
      journal.add({ cache: [{ ...entry, run: run.id }], counts: { skipped: 1 } });
    }
    return this.#carryOut(visit, { cached: resultIn(entry) }, skipped);
  }

  async #readAfresh(visit: Visit, earlier: CacheEntry | undefined, mayHold = true): Promise<Reading> {
    const { journal, run, readers } = this.context;
    const { work, request, requestKey, isAgain } = visit;
    const kept = earlier?.keep ? earlier : undefined;
    request.mayHold = mayHold && readers.holdsBodies;
    try {
      const response = await this.#answers.get(work, request, requestKey, kept && validatorsIn(kept), isAgain);
      if (response.kind === "page") return await this.#readPage(visit, response.page, response.validators, earlier);
      if (response.kind !== "unchanged")
        return work.via === "class" ? await this.#readNothing(visit, response) : response;
    } catch (error) {
      if (!(error instanceof LostBodyError)) throw error;
      // The page was counted, and now comes to this thread, where it cannot be lost again.
      journal.add({ counts: { pages: -1 } });
      return this.#readAfresh(visit, earlier, false);
    }
    if (!kept) throw new PageError("http-304", "the server answered 304 to a request that had no condition");
    journal.add({ cache: [{ ...kept, run: run.id, checkedAt: Date.now() }], counts: { pages: 1 } });
    return this.#carryOut(visit, { cached: resultIn(kept) });
  }

  async #readPage(visit: Visit, page: Page, given: Validators | undefined, earlier?: CacheEntry): Promise<Reading> {
    const { context } = this;
    const { topology, journal, run, keeper, readers } = context;
    const { work, cacheKey } = visit;
    const [reader, filter] = [topology.reader(work.filters), topology.filter(work.filters[0] ?? "")];
    const validators = reader.usesNow ? undefined : given;
    const mayBeKept = filter.revisitMs > 0 || validators !== undefined;
    // A crawl from the task's own start reads each address once.
    const mayBeReadAgain = !filter.follow || work.lineage.length > 0 || visit.stored === undefined;
    const checkedAt = page.capturedAt ?? Date.now();
    let reading: Reading & Report;
    try {
      const isWatched = !this.#answers.givesToken(work.filters) && keeper?.wants(work.filters, page);
      const copy = isWatched ? { ...page, held: undefined, bytes: await readers.bytesOf(page) } : undefined;
      const source: Source = { kind: "page", status: 200, ...page, knownAs: addressWithoutSession(work, page.url) };
      const extraction = await extractionFor(context, work.filters, work.lineage, source, work);
      reading = await this.#carryOut(visit, { extraction, wantsResult: mayBeKept || mayBeReadAgain || isWatched });
      if (copy && reading.result)
        await keeper?.keep(
          cacheKey,
          work.filters,
          copy,
          extraction.ancestors,
          JSON.parse(reading.result) as PageResult,
        );
    } catch (error) {
      // An API's refusal must not be kept as a page, or a retry would read it again.
      if (!reader.keepsBody || work.api) this.#answers.rememberFailure(visit.requestKey, error);
      throw error;
    } finally {
      readers.release(page);
    }
    const { result, summary } = reading;
    if (result === undefined) {
      if (earlier) journal.add({ forget: [cacheKey] });
      return reading;
    }
    const keep = mayBeKept && summary?.gaveSomething === true;
    const text = `{"validators":${JSON.stringify(validators ?? null)}${RESULT}${result}}`;
    const entry = { key: cacheKey, run: run.id, checkedAt, keep, text };
    // A page that was read ahead, or that may have to wait, is sure to be asked for again.
    const isWanted = keep || earlier || visit.isAgain || visit.stored === undefined || summary?.look;
    if (isWanted || (mayBeReadAgain && !context.state.cacheBriefly?.(entry))) journal.add({ cache: [entry] });
    return reading;
  }

  /** The class may carry half a row in its data, so it gets to finish without the page. */
  async #readNothing(visit: Visit, { kind }: Absence): Promise<Reading> {
    const { work } = visit;
    const nothing = { url: work.url, contentType: "", bytes: new Uint8Array(), status: kind === "gone" ? 404 : 403 };
    const extraction = await extractionFor(
      this.context,
      work.filters,
      work.lineage,
      { kind: "page", ...nothing },
      work,
    );
    return this.#carryOut(visit, { extraction, isPartial: work.data !== undefined });
  }

  async #carryOut({ work, stored, cacheKey, at }: Visit, order: Order, skipped = false): Promise<Reading & Report> {
    const { topology, keeper, readers } = this.context;
    order.work = stored;
    if (leadsOn(work)) order.isUrgent = true;
    order.origin = { at, source: work.source };
    if (topology.filter(work.filters[0] ?? "").revisitMs > 0) order.origin.revisit = { key: cacheKey, skipped };
    if (keeper?.copiesPagesOf(work.filters)) order.origin.page = cacheKey;
    const report = await readers.carryOut(order);
    return { kind: "read", skipped, ...report, result: report.result ?? order.cached };
  }
}

/** Only for a page of a `<follow>`, which may have been redirected to an address with a session. */
function addressWithoutSession({ url, sendAs, depth }: PageWork, finalUrl: string): string | undefined {
  if (depth === undefined) return undefined;
  return finalUrl === sendAs ? url : withoutSessionIds(finalUrl);
}

/** The result is cut out and not parsed, which is the worker's job. */
function resultIn({ text }: CacheEntry): string {
  return text.slice(text.indexOf(RESULT) + RESULT.length, -1);
}

function validatorsIn({ text }: CacheEntry): Validators | undefined {
  const { validators } = JSON.parse(`${text.slice(0, text.indexOf(RESULT))}}`) as { validators: Validators | null };
  return validators ?? undefined;
}
