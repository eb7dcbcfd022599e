import type { Request } from "playwright-core";
import { getPublicSuffix } from "tough-cookie";
import type { Rendering } from "../../engine/contracts/fetcher.ts";
import { messageOf, PageError, TransientError } from "../../engine/errors.ts";
import { decodeText } from "../../engine/web/charset.ts";
import type { DataRequest } from "../../engine/web/rendered.ts";
import { compileRegex } from "../../rdf/regex.ts";
import { tooLarge } from "../http/decompress.ts";
import { ForbiddenError, isSuccess, type Reply } from "../http/exchange.ts";
import { isRetriable } from "../http/retries.ts";

/** A request that a page's scripts made, and what it brought. */
export interface DataResponse {
  request: DataRequest;
  text: string;
}

interface Failure {
  error: PageError;
  url: URL;
  isWanted: boolean;
  isOfStep: boolean;
}

const MAX_NAMED = 5;
const MAX_FAILURES = 1000;
/** An array with something in it, or markup. A counter answers with neither. */
const LIST = /\[\s*[{["\d]|<(?:li|tr|div|a|article|item)\b/i;
const LOOKED_AT_BYTES = 64 * 1024;

export const isData = (request: Request): boolean => ["xhr", "fetch"].includes(request.resourceType());

/** JSONP comes as a script with a query. */
export const mayBeData = (request: Request): boolean =>
  isData(request) || (request.resourceType() === "script" && /[?&]\w*(?:callback|jsonp|cb)=/i.test(request.url()));
/** Some lists end with a batch that is not found. */
const isPastTheEnd = ({ status }: Reply): boolean => status === 404 || status === 410;
const siteOf = ({ hostname }: URL): string => getPublicSuffix(hostname, { ignoreError: true }) ?? hostname;

/** Without the query, which may hold a token that the rule knows nothing of. */
const shown = ({ origin, pathname }: URL): string => origin + pathname;
/** The same for every batch of a list. */
const endpointOf = (url: URL): string => url.origin + url.pathname.replace(/\d+/g, "0");

/** The data that one page asks for. It captures responses, and tells a list that failed from one that ended. */
export class DataRequests {
  readonly #pattern: RegExp | undefined;
  /** In the order of the requests. One that is unanswered, or brought nothing new, has a gap. */
  #captured: (DataResponse | undefined)[] = [];
  #capturedBytes = 0;
  readonly #texts = new Set<string>();
  readonly #asked = new Set<string>();
  readonly #site: string;
  /** The endpoints that have answered with a list, and those that have done so for a step. */
  readonly #sources = new Set<string>();
  readonly #sourcesOfSteps = new Set<string>();
  /** By request, since one that the page repeats with success has not failed. */
  readonly #failures = new Map<string, Failure>();

  constructor(
    private readonly rendering: Pick<Rendering, "capture" | "surveys">,
    page: URL,
    private readonly maxBytes: number,
  ) {
    this.#site = siteOf(page);
    this.#pattern = rendering.capture === undefined ? undefined : compileRegex(rendering.capture);
  }

  get captured(): DataResponse[] {
    return this.#captured.filter((response) => response !== undefined);
  }

  /** Whether a request may be for the page's content, and is not plainly for an advertiser or a counter. */
  mayBeContent(url: URL): boolean {
    return siteOf(url) === this.#site || this.#sources.has(endpointOf(url)) || this.#pattern?.test(url.href) === true;
  }

  /** Notes a request, and then its outcome. `isOfStep` says that a step led to it. */
  async watch(request: Request, isOfStep: boolean, answer: Promise<Reply>): Promise<Reply> {
    const url = new URL(request.url());
    const isWanted = (isData(request) || request.resourceType() === "script") && this.#pattern?.test(url.href) === true;
    if (!isWanted && !mayBeData(request)) return answer;
    const isKept = isWanted || this.rendering.surveys;
    const name = `${request.method()} ${url.href} ${request.postData()}`;
    const [list, place] = [this.#captured, isKept ? this.#captured.push(undefined) - 1 : -1];
    if (this.#asked.size < MAX_NAMED) this.#asked.add(shown(url));
    const fail = (Kind: typeof PageError, code: string, reason: string): void => {
      const error = new Kind(code, `the page could not load ${shown(url)}: ${reason}`);
      if (this.#failures.size < MAX_FAILURES) this.#failures.set(name, { error, url, isWanted, isOfStep });
    };

    const reply = await answer.catch((error: unknown) => {
      fail(error instanceof ForbiddenError ? PageError : TransientError, "step", messageOf(error));
      throw error;
    });
    const { status, bytes } = reply;
    if (isSuccess(reply)) {
      if (LIST.test(bytes.toString("latin1", 0, LOOKED_AT_BYTES))) {
        this.#sources.add(endpointOf(url));
        if (isOfStep) this.#sourcesOfSteps.add(endpointOf(url));
      }
      this.#failures.delete(name);
      if (isKept) list[place] = this.#take(request, reply);
    } else if (!isPastTheEnd(reply))
      fail(isRetriable(reply) ? TransientError : PageError, `http-${status}`, `HTTP ${status}`);
    return reply;
  }

  /** Throws if the page lacks a batch that it asked for. `isAtEnd` says that the last action brought nothing. */
  checkComplete(isAtEnd: boolean): void {
    if (this.#capturedBytes > this.maxBytes) throw tooLarge(this.maxBytes);
    for (const [name, { error, url, isWanted, isOfStep }] of this.#failures) {
      const isOfSource = (isOfStep ? this.#sources : this.#sourcesOfSteps).has(endpointOf(url));
      // Until a step has brought a batch, any of the site's addresses may be the one for that.
      const isSuspect = isOfStep && isAtEnd && this.#sourcesOfSteps.size === 0 && siteOf(url) === this.#site;
      if (isWanted || isOfSource || isSuspect) throw error;
      if (isOfStep) this.#failures.delete(name);
    }
  }

  /** What was captured belongs to the state of the page that is now over. */
  turn(): void {
    [this.#captured, this.#capturedBytes] = [[], 0];
    this.#texts.clear();
  }

  /** Says why nothing was captured. */
  describeMiss(): string {
    const asked = this.#asked.size > 0 ? `it asked for ${[...this.#asked].join(", ")}` : "it asked for no data";
    return `the page loaded nothing that matches <request capture="${this.rendering.capture}"> (${asked})`;
  }

  #take(request: Request, { bytes, headers }: Reply): DataResponse | undefined {
    if (this.#capturedBytes > this.maxBytes) return undefined;
    const text = decodeText(bytes, headers["content-type"]);
    if (this.#texts.has(text)) return undefined;
    this.#texts.add(text);
    this.#capturedBytes += bytes.length;
    const [contentType, body] = [request.headers()["content-type"], request.postData() ?? undefined];
    return { request: { method: request.method(), url: request.url(), contentType, body }, text };
  }
}
