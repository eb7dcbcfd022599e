import { randomUUID } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import type { Absence, Fetcher, PageRequest, PageResponse, StoredFile } from "../../engine/contracts/fetcher.ts";
import { PageError, SluiceError } from "../../engine/errors.ts";
import { once } from "../../engine/lazy.ts";
import type { BoundStatement } from "../../engine/templates.ts";
import { digestOf, type Json } from "../../engine/values.ts";
import { hostOf, isWebAddress } from "../../engine/web/address.ts";
import type { Answer, Question, AnswerCache } from "./answer-cache.ts";

/** The real web, files and databases. */
export interface Outside {
  /** Not yet opened. */
  fetcher: Fetcher;
  hasCookies(): boolean;
  query(database: string, statements: BoundStatement[]): Promise<Json[]>;
}

export interface Supply {
  /** Where answers are looked for, and fresh ones are kept. */
  answers: AnswerCache;
  /** Asks again for what was fetched before this time. */
  freshSince?: number;
  /** Recent failures, which someone who is typing should not wait for, nor a site's login be sent, again and again. */
  failures?: Map<string, { at: number; error: SluiceError }>;
  /** Without it there is only the cache. It may use the folder until the trial ends. */
  connect?: (scratch: string, signal: AbortSignal) => Promise<Outside>;
}

export interface Exchange {
  question: Question;
  answer: Answer;
  isFresh: boolean;
}

const FAILURE_STANDS_MS = 30_000;
const NO_BYTES = new Uint8Array();

export function questionOf({ method, url, fields, body, charset, render, headers }: PageRequest): Question {
  return { kind: "page", subject: url, detail: { method, fields, body, charset, render, headers } };
}

/** A trial's fetcher. It logs in, or starts a browser, only when it must ask for something that is not in the cache. */
export class Supplier implements Fetcher {
  /** Every answer that it gave. */
  readonly exchanges = new Map<string, Exchange>();
  readonly #asked = new Map<string, Promise<Exchange>>();
  /** By host, the first page from the cache that came with cookies. */
  readonly #entrances = new Map<string, () => Promise<unknown>>();
  #outside: Promise<Outside> | undefined;

  constructor(
    private readonly supply: Supply,
    private readonly scratch: string,
    private readonly signal: AbortSignal,
  ) {}

  open(): Promise<void> {
    return Promise.resolve();
  }

  async fetch(request: PageRequest): Promise<PageResponse> {
    const { url } = request;
    const isKept = isWebAddress(url) && !request.givesToken;
    const { answer, isFresh } = await this.#ask(questionOf(request), isKept, async (outside) => {
      if (isWebAddress(url)) await this.#enter(url);
      const response = await outside.fetcher.fetch(request);
      if (response.kind === "unchanged")
        throw new PageError("http-304", "the server answered 304 to a request that had no condition");
      if (response.kind !== "page") return absent(response);
      const { url: text, ...page } = response.page;
      return { outcome: "found", text, ...page, hadCookies: outside.hasCookies() };
    });
    if (!isFresh && answer.hadCookies && request.method === "GET" && !this.#entrances.has(hostOf(url)))
      this.#entrances.set(
        hostOf(url),
        once(async () => (await this.#connect()).fetcher.fetch(request).catch(() => undefined)),
      );
    const { outcome, text, contentType = "", charset, status, httpStatus, headers, bytes } = answer;
    const { secrets } = this.supply.answers.masks;
    // Whoever reads a page's bytes uses them up.
    const copy = Buffer.from(request.givesToken ? bytes : secrets.maskBytes(bytes, contentType));
    return outcome === "found"
      ? {
          kind: "page",
          page: { url: secrets.mask(text), contentType, charset, status, httpStatus, headers, bytes: copy },
        }
      : { kind: outcome, reason: text };
  }

  async download(url: string, referer: string | undefined): Promise<StoredFile | Absence> {
    const { answer } = await this.#ask({ kind: "file", subject: url }, true, async ({ fetcher }) => {
      await this.#enter(url);
      const file = await fetcher.download(url, referer);
      return file.kind === "file"
        ? { outcome: "found", text: url, contentType: file.contentType, bytes: await readFile(file.path) }
        : absent(file);
    });
    if (answer.outcome !== "found") return { kind: answer.outcome, reason: answer.text };
    const file = path.join(this.scratch, randomUUID());
    await writeFile(file, answer.bytes);
    return { kind: "file", path: file, contentType: answer.contentType ?? "" };
  }

  readStored(file: StoredFile): Promise<Uint8Array> {
    return readFile(file.path);
  }

  listFiles(pattern: string): Promise<string[]> {
    return this.#askForData({ kind: "list", subject: pattern }, false, ({ fetcher }) => fetcher.listFiles(pattern));
  }

  query(database: string, statements: BoundStatement[]): Promise<Json[]> {
    return this.#askForData({ kind: "query", subject: database, detail: statements }, true, (outside) =>
      outside.query(database, statements),
    );
  }

  async close(): Promise<void> {
    await (await this.#outside?.catch(() => undefined))?.fetcher.close();
  }

  async #askForData<Data>(
    question: Question,
    isKept: boolean,
    get: (outside: Outside) => Promise<Data>,
  ): Promise<Data> {
    const { answer } = await this.#ask(question, isKept, async (outside) => ({
      outcome: "found",
      text: question.subject,
      bytes: Buffer.from(JSON.stringify(await get(outside))),
    }));
    return JSON.parse(Buffer.from(answer.bytes).toString()) as Data;
  }

  /** What costs nothing to read again, such as a local file, is not kept: its next edit would not show. */
  #ask(
    question: Question,
    isKept: boolean,
    live: (outside: Outside) => Promise<Omit<Answer, "fetchedAt">>,
  ): Promise<Exchange> {
    const { answers, freshSince = 0, connect } = this.supply;
    const key = digestOf(question);
    const ask = async (): Promise<Exchange> => {
      const found = !connect || isKept ? await answers.get(question) : undefined;
      const kept = found && found.fetchedAt >= freshSince ? found : undefined;
      // Or the next trial would show a site that now fails as it was when it worked.
      const forget = async (): Promise<void> => (found && !this.signal.aborted ? answers.drop(question) : undefined);
      const fresh = (): Promise<Omit<Answer, "fetchedAt">> =>
        this.#unlessFailing(question, async () => live(await this.#connect())).catch(async (error: unknown) => {
          await forget();
          throw error;
        });
      const answer = kept ?? { ...(await fresh()), fetchedAt: Date.now() };
      // An API's refusal, such as a spent quota, will not last.
      if (!kept && isKept) await ((answer.status ?? 200) === 200 ? answers.put(question, answer) : forget());
      this.exchanges.set(key, { question, answer, isFresh: !kept });
      return { question, answer, isFresh: !kept };
    };
    const asked = this.#asked.get(key) ?? ask();
    this.#asked.set(key, asked);
    return asked;
  }

  async #unlessFailing<Result>(question: Question, ask: () => Promise<Result>): Promise<Result> {
    const { answers, failures, freshSince = 0 } = this.supply;
    if (!failures || !isWebAddress(question.subject)) return ask();
    for (const [name, { at }] of failures)
      if (at < Math.max(freshSince, Date.now() - FAILURE_STANDS_MS)) failures.delete(name);
    const name = answers.nameOf(question);
    const earlier = failures.get(name);
    if (earlier) throw earlier.error;
    return ask().catch((error: unknown) => {
      if (error instanceof SluiceError && !this.signal.aborted) failures.set(name, { at: Date.now(), error });
      throw error;
    });
  }

  #connect(): Promise<Outside> {
    const { connect } = this.supply;
    if (!connect)
      throw new PageError(
        "not-saved",
        "it is not among the saved pages; if the rule is meant to read it, save again with --save",
      );
    return (this.#outside ??= connect(this.scratch, this.signal));
  }

  readonly #logIn = once(async () => (await this.#connect()).fetcher.open());

  /** A run would come to a page with the cookies of the pages before it, which the cache does not keep. */
  async #enter(url: string): Promise<void> {
    await this.#logIn();
    await this.#entrances.get(hostOf(url))?.();
  }
}

function absent({ kind, reason }: Absence): Omit<Answer, "fetchedAt"> {
  return { outcome: kind, text: reason, bytes: NO_BYTES };
}
