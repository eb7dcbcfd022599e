import { promisify } from "node:util";
import zlib from "node:zlib";
import type { Absence, Page, PageRequest, PageResponse, Validators } from "../contracts/fetcher.ts";
import type { CacheEntry } from "../contracts/run-store.ts";
import { PageError } from "../errors.ts";
import { type Lineage, valueIn } from "../records/rows.ts";
import { secretsOf } from "../secrets/secrets.ts";
import { digestOf, type Values } from "../values.ts";
import { hostOf } from "../web/address.ts";
import { withoutSessionIds } from "../web/session-ids.ts";
import type { Extraction, PageResult, Source } from "../workers/protocol.ts";
import type { RunContext } from "../run/context.ts";
import { Credentials } from "./credentials.ts";
import type { Downloads } from "./downloads.ts";
import { leadsOn, requestFor } from "./requests.ts";
import { KeyedQueue } from "../waiting.ts";
import type { PageWork } from "./work.ts";

const deflate = promisify(zlib.deflateRaw);
const inflate = promisify(zlib.inflateRaw);
const MOVED = "moved";

/** `isSuspect`: the site has answered with something else for so long that the page counts as gone. */
export type Missed = Absence & { isSuspect?: boolean };
export type Reading = { kind: "read"; result: PageResult; cacheKey: string; skipped: boolean } | Missed;

/** What a request came to, for others that ask for it in the same run. */
type Answer =
  | Absence
  | { kind: "unchanged" }
  | { kind: "failed"; code: string; message: string }
  | ({ kind: "page" } & Omit<Page, "bytes">);

/** Gets what a page's filters make of it, and asks the server only if no earlier answer will do. */
export class PageReader {
  readonly #requests = new KeyedQueue();
  readonly #credentials: Credentials;

  constructor(
    private readonly context: RunContext,
    private readonly downloads: Downloads,
  ) {
    this.#credentials = new Credentials(context, (filters, lineage, source) => this.extract(filters, lineage, source));
  }

  /** With `isAgain` it asks the server, whatever this run was told before. */
  async read(work: PageWork, isAgain = false): Promise<Reading> {
    const { topology, journal, state } = this.context;
    const filter = topology.filter(work.filters[0] ?? "");
    const { request, requestKey, cacheKey } = this.#describe(work);
    const cached = async (): Promise<CacheEntry | undefined> => (isAgain ? undefined : journal.cached(cacheKey));
    const leave = await this.#requests.enter(requestKey);
    try {
      const earlier = await cached();
      return (
        this.#reuse(earlier, filter.revisitMs) ??
        (await journal.exclusively(requestKey, async (): Promise<Reading> => {
          const latest = state.shared ? await cached() : earlier;
          const reused = this.#reuse(latest, filter.revisitMs);
          if (reused) return reused;
          const reading = await this.#readAfresh(work, request, requestKey, cacheKey, latest, isAgain);
          return "kind" in reading ? reading : { kind: "read", result: reading, cacheKey, skipped: false };
        }))
      );
    } finally {
      leave();
    }
  }

  /** Sees to it that neither a retry nor a later run takes what the page has given for an answer. */
  async discard(work: PageWork): Promise<void> {
    const { journal } = this.context;
    const { requestKey, cacheKey } = this.#describe(work);
    for (const key of [requestKey, cacheKey]) {
      const entry = await journal.cached(key);
      if (entry) journal.add({ cache: [{ ...entry, keep: false, failed: true }] });
    }
  }

  /** Runs filters on a source, and gives the result as JSON. */
  async extract(filters: string[], lineage: Lineage, source: Source, work?: PageWork): Promise<string> {
    const { topology, state, workers, plan, clock } = this.context;
    const extraction: Extraction = {
      filters,
      source,
      now: (source.kind === "page" ? source.capturedAt : undefined) ?? clock.now,
      ancestors: this.#ancestors(filters, lineage),
      relative: lineage.some(({ relative }) => relative)
        ? Object.fromEntries(lineage.map((row) => [row.filter, row.relative]))
        : undefined,
      state: {},
      data: work?.data,
      look: work && this.context.suspects?.wishFor(work),
    };
    const url =
      source.kind === "page" ? source.url : source.kind === "merge" ? String(source.rows[0]?.values._url) : "";
    for (const name of topology.reader(filters).classes)
      extraction.state[name] = await state.recall(classSpace(name, url));
    return workers.extract(plan, extraction, work && leadsOn(work));
  }

  #describe(work: PageWork): { request: PageRequest; requestKey: string; cacheKey: string } {
    const { topology, clock, plan } = this.context;
    const request = requestFor(work, topology.filter(work.filters[0] ?? ""), clock);
    const { method, url, fields, body, render } = request;
    const headers = secretsOf(plan).maskIn(Object.entries(request.headers).sort());
    const requestKey = digestOf([method, url, fields, body, render, work.via === "download", ...headers]);
    const ancestors = this.#ancestors(work.filters, work.lineage);
    return {
      request,
      requestKey,
      cacheKey: digestOf([requestKey, topology.reader(work.filters).digest, ancestors, work.data]),
    };
  }

  /** Gives nothing unless the entry is from this run, or recent enough for `revisit`. */
  #reuse(entry: CacheEntry | undefined, revisitMs: number): Reading | undefined {
    const { clock, journal, state, plan } = this.context;
    if (!entry) return undefined;
    const skipped =
      plan.replayAt === undefined && entry.checkedAt < clock.now && clock.now - entry.checkedAt < revisitMs;
    if (entry.run !== state.run.id) {
      if (!skipped || !entry.keep) return undefined;
      journal.add({ cache: [{ ...entry, run: state.run.id }], counts: { skipped: 1 } });
    }
    return { kind: "read", result: unpack(entry).result, cacheKey: entry.key, skipped };
  }

  async #readAfresh(
    work: PageWork,
    request: PageRequest,
    requestKey: string,
    cacheKey: string,
    earlier: CacheEntry | undefined,
    isAgain: boolean,
  ): Promise<PageResult | Absence> {
    const { topology, journal, state } = this.context;
    const reader = topology.reader(work.filters);
    const before = earlier?.keep ? unpack(earlier) : undefined;
    const response = await this.#answer(work, request, requestKey, before?.validators, isAgain);
    const capturedAt = response.kind === "page" ? response.page.capturedAt : undefined;
    const stamp = { run: state.run.id, checkedAt: capturedAt ?? Date.now() };
    if (response.kind === "unchanged") {
      if (!earlier || !before)
        throw new PageError("http-304", "the server answered 304 to a request that had no condition");
      journal.add({ cache: [{ ...earlier, ...stamp }], counts: { pages: 1 } });
      return before.result;
    }
    if (response.kind !== "page") {
      if (work.via !== "class") return response;
      // The class may carry half a row in its data, so it gets to finish without the page.
      const nothing = {
        url: work.url,
        contentType: "",
        bytes: new Uint8Array(),
        status: response.kind === "gone" ? 404 : 403,
      };
      const json = await this.extract(work.filters, work.lineage, { kind: "page", ...nothing }, work);
      return { ...(JSON.parse(json) as PageResult), isPartial: work.data !== undefined };
    }
    const ancestors = this.#ancestors(work.filters, work.lineage);
    const keeper = this.#credentials.givesToken(work.filters) ? undefined : this.context.keeper;
    const keepPage = keeper?.watch(cacheKey, work.filters, response.page, ancestors);
    const json = await this.extract(
      work.filters,
      work.lineage,
      { kind: "page", status: 200, ...response.page, knownAs: addressWithoutSession(work, response.page.url) },
      work,
    ).catch((error: unknown) => {
      // An API's refusal must not be kept as a page, or a retry would read it again.
      if (!reader.keepsBody || work.api) this.#rememberFailure(requestKey, error);
      throw error;
    });
    const result = JSON.parse(json) as PageResult;
    await keepPage?.(result);
    const validators = reader.usesNow ? undefined : response.validators;
    const mayBeSkipped = topology.filter(work.filters[0] ?? "").revisitMs > 0;
    const gaveSomething = result.results.some(
      // A row that a condition dropped is not wanted, but one that lacks a required key may yet get it.
      ({ matched, requests, rows, lacking = {} }) =>
        requests ?? (rows.length > 0 || (matched > 0 && !Object.values(lacking).some(Boolean))),
    );
    const keep = gaveSomething && (mayBeSkipped || validators !== undefined);
    journal.add({
      cache: [
        {
          key: cacheKey,
          ...stamp,
          keep,
          text: `{"validators":${JSON.stringify(validators ?? null)},"result":${json}}`,
        },
      ],
    });
    return result;
  }

  async #answer(
    work: PageWork,
    request: PageRequest,
    requestKey: string,
    validators: Validators | undefined,
    isAgain: boolean,
  ): Promise<PageResponse> {
    const { journal, topology } = this.context;
    const { keepsBody } = topology.reader(work.filters);
    // A 304 answers only those who would ask on the same condition.
    const conditionKey = (): string => digestOf([requestKey, validators]);
    const shared =
      (await journal.cached(requestKey)) ?? (keepsBody && validators && (await journal.cached(conditionKey())));
    if (shared && !isAgain) {
      const answer = JSON.parse(shared.text) as Answer;
      if (answer.kind === "failed") throw new PageError(answer.code, answer.message);
      return answer.kind === "page"
        ? { kind: "page", page: { ...answer, bytes: await inflate(shared.bytes ?? "") } }
        : answer;
    }
    const response = await this.#send(work, request, validators).catch((error: unknown) => {
      this.#rememberFailure(requestKey, error);
      throw error;
    });
    if (response.kind === "page") {
      journal.add({ counts: { pages: 1 } });
      const { bytes, ...rest } = response.page;
      if (keepsBody && hostOf(work.url) && work.via !== "download" && !this.#credentials.givesToken(work.filters))
        this.#remember(requestKey, { kind: "page", ...rest }, await deflate(bytes, { level: 1 }));
    } else if (response.kind !== "unchanged") this.#remember(requestKey, response);
    else if (keepsBody) this.#remember(conditionKey(), response);
    return response;
  }

  async #send(work: PageWork, bare: PageRequest, validators?: Validators): Promise<PageResponse> {
    const request = await this.#credentials.addTo(
      work.sendAs ? { ...bare, url: work.sendAs, knownAs: bare.url } : bare,
      work,
    );
    if (work.via === "rule" && request.method === "GET" && !request.fields && work.token === undefined)
      return this.#sendToStart(request, validators);
    if (work.via !== "download") return this.context.fetcher.fetch(request, validators);
    const file = await this.downloads.get(work.url, String(work.lineage.at(-1)?.values._url));
    return file.kind === "file"
      ? {
          kind: "page",
          page: { url: work.url, contentType: file.contentType, bytes: await this.context.fetcher.readStored(file) },
        }
      : file;
  }

  /** A start address that has moved for good is asked for at its new place, for as long as that works. */
  async #sendToStart(request: PageRequest, validators?: Validators): Promise<PageResponse> {
    const { fetcher, state, journal } = this.context;
    const key = digestOf(request.url);
    const known = (await state.recall(MOVED))[key] as string | undefined;
    let response: PageResponse | undefined;
    if (known) {
      response = await fetcher.fetch({ ...request, url: known }, validators).catch((error: unknown) => {
        if (error instanceof PageError) return undefined;
        throw error;
      });
    }
    const stillThere = response?.kind === "page" || response?.kind === "unchanged";
    if (!response || !stillThere) response = await fetcher.fetch(request, validators);
    const movedTo = (response.kind === "page" ? response.movedTo : undefined) ?? (stillThere ? known : undefined);
    if (movedTo !== known) journal.add({ memory: [{ space: MOVED, key, value: movedTo ?? null }] });
    if (movedTo)
      this.context.warn(
        `${request.url} has moved for good to ${movedTo}, which is used instead; update the filter's "in"`,
      );
    return response;
  }

  #rememberFailure(requestKey: string, error: unknown): void {
    if (error instanceof PageError)
      this.#remember(requestKey, { kind: "failed", code: error.code, message: this.context.redact(error.message) });
  }

  #remember(key: string, answer: Answer, bytes?: Uint8Array): void {
    const { journal, state } = this.context;
    const entry = { key, run: state.run.id, checkedAt: Date.now(), keep: false, failed: answer.kind !== "page", bytes };
    journal.add({ cache: [{ ...entry, text: JSON.stringify(answer) }] });
  }

  #ancestors(filters: string[], lineage: Lineage): Record<string, Values> {
    const ancestors: Record<string, Values> = {};
    for (const [filter, key] of this.context.topology.reader(filters).ancestorKeys)
      (ancestors[filter] ??= {})[key] = valueIn(lineage, filter, key);
    return ancestors;
  }
}

/** Only for a page of a `<follow>`, which may have been redirected to an address with a session. */
function addressWithoutSession({ url, sendAs, depth }: PageWork, finalUrl: string): string | undefined {
  if (depth === undefined) return undefined;
  return finalUrl === sendAs ? url : withoutSessionIds(finalUrl);
}

/** Where a class keeps its state for a site. */
export function classSpace(name: string, url: string): string {
  return `class ${name} ${hostOf(url)}`;
}

function unpack(entry: CacheEntry): { validators?: Validators; result: PageResult } {
  const { validators, result } = JSON.parse(entry.text) as { validators: Validators | null; result: PageResult };
  return { validators: validators ?? undefined, result };
}
