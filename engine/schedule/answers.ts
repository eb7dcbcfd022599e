import { promisify } from "node:util";
import zlib from "node:zlib";
import type { Absence, Page, PageRequest, PageResponse, Validators } from "../contracts/fetcher.ts";
import { PageError } from "../errors.ts";
import type { JobContext } from "../run/context.ts";
import { digestOf } from "../values.ts";
import { KeyedQueue } from "../waiting.ts";
import { hostOf } from "../web/address.ts";
import { LARGE_BYTES } from "../workers/held-bodies.ts";
import { Credentials } from "./credentials.ts";
import type { Downloads } from "./downloads.ts";
import type { PageWork } from "./work.ts";

const deflate = promisify(zlib.deflateRaw);
const inflate = promisify(zlib.inflateRaw);
const MOVED = "moved";

/** What a request came to, for others that ask for it in the same run. */
type Answer =
  | Absence
  | { kind: "unchanged" }
  | { kind: "failed"; code: string; message: string }
  | ({ kind: "page" } & Omit<Page, "bytes">);

/** Sends a run's requests for pages, each only once, however many filters ask. */
export class Answers {
  readonly #credentials: Credentials;
  readonly #largePages = new KeyedQueue();

  constructor(
    private readonly context: JobContext,
    private readonly downloads: Downloads,
  ) {
    this.#credentials = new Credentials(context);
  }

  givesToken(filters: string[]): boolean {
    return this.#credentials.givesToken(filters);
  }

  async get(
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
      this.rememberFailure(requestKey, error);
      throw error;
    });
    if (response.kind === "page") {
      journal.add({ counts: { pages: 1 } });
      if (keepsBody && hostOf(work.url) && work.via !== "download" && !this.givesToken(work.filters))
        await this.#rememberPage(requestKey, response.page);
    } else if (response.kind !== "unchanged") this.#remember(requestKey, response);
    else if (keepsBody) this.#remember(conditionKey(), response);
    return response;
  }

  rememberFailure(requestKey: string, error: unknown): void {
    if (error instanceof PageError)
      this.#remember(requestKey, { kind: "failed", code: error.code, message: this.context.redact(error.message) });
  }

  async #send(work: PageWork, bare: PageRequest, validators?: Validators): Promise<PageResponse> {
    const { fetcher } = this.context;
    const request = await this.#credentials.addTo(
      work.sendAs ? { ...bare, url: work.sendAs, knownAs: bare.url } : bare,
      work,
    );
    if (work.via === "rule" && request.method === "GET" && !request.fields && work.token === undefined)
      return this.#sendToStart(request, validators);
    if (work.via !== "download") return fetcher.fetch(request, validators);
    const file = await this.downloads.get(work.url, String(work.lineage.at(-1)?.values._url));
    return file.kind === "file"
      ? { kind: "page", page: { url: work.url, contentType: file.contentType, bytes: await fetcher.readStored(file) } }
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

  /** Large pages come into memory one at a time. */
  async #rememberPage(key: string, page: Page): Promise<void> {
    const leave = (page.held?.size ?? 0) > LARGE_BYTES ? await this.#largePages.enter("") : undefined;
    try {
      const bytes = await deflate(await this.context.readers.bytesOf(page), { level: 1 });
      this.#remember(key, { kind: "page", ...page, bytes: undefined, held: undefined } as Answer, bytes);
    } finally {
      leave?.();
    }
  }

  #remember(key: string, answer: Answer, bytes?: Uint8Array): void {
    const { journal, run } = this.context;
    const entry = { key, run: run.id, checkedAt: Date.now(), keep: false, failed: answer.kind !== "page", bytes };
    journal.add({ cache: [{ ...entry, text: JSON.stringify(answer) }] });
  }
}
