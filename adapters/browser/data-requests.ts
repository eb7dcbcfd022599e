import type { Request } from "playwright-core";
import type { Rendering } from "../../engine/contracts/fetcher.ts";
import { messageOf, PageError } from "../../engine/errors.ts";
import { decodeText } from "../../engine/web/charset.ts";
import type { DataRequest } from "../../engine/web/rendered.ts";
import { compileRegex } from "../../rdf/regex.ts";
import { tooLarge } from "../http/decompress.ts";
import { ForbiddenError, isSuccess, type Reply, TransientError } from "../http/exchange.ts";
import { isRetriable } from "../http/retries.ts";

/** A request that a page's scripts made, and what it brought. */
export interface DataResponse {
  request: DataRequest;
  text: string;
}

interface Failure {
  error: PageError;
  /** It went where the page gets its data from, and was not just to the same site. */
  isCertain: boolean;
}

const MAX_NAMED = 5;

export const isData = (request: Request): boolean => ["xhr", "fetch"].includes(request.resourceType());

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
  readonly #served = new Set<string>();
  /** By request, since one that the page repeats with success has not failed. */
  readonly #failures = new Map<string, Failure>();

  constructor(
    private readonly rendering: Pick<Rendering, "capture" | "surveys">,
    private readonly maxBytes: number,
  ) {
    this.#pattern = rendering.capture === undefined ? undefined : compileRegex(rendering.capture);
  }

  get captured(): DataResponse[] {
    return this.#captured.filter((response) => response !== undefined);
  }

  /** Notes a request, and then its outcome. `isOfStep` says that a step led to it. */
  async watch(request: Request, pageOrigin: string, isOfStep: boolean, answer: Promise<Reply>): Promise<Reply> {
    const url = new URL(request.url());
    // JSONP comes as a script.
    const mayBeData = isData(request) || request.resourceType() === "script";
    const isWanted = mayBeData && this.#pattern?.test(url.href) === true;
    if (!isWanted && !(mayBeData && (isData(request) || url.search))) return answer;
    const isKept = isWanted || this.rendering.surveys;
    const name = `${request.method()} ${url.href} ${request.postData()}`;
    const [list, place] = [this.#captured, isKept ? this.#captured.push(undefined) - 1 : -1];
    if (this.#asked.size < MAX_NAMED) this.#asked.add(shown(url));
    const fail = (error: PageError, isSerious: boolean): void => {
      const isCertain = isWanted || (isOfStep && this.#served.has(endpointOf(url)));
      if (isCertain || (isOfStep && isSerious && url.origin === pageOrigin))
        this.#failures.set(name, { error, isCertain });
    };

    const reply = await answer.catch((error: unknown) => {
      const message = `the page could not load ${shown(url)}: ${messageOf(error)}`;
      fail(
        error instanceof ForbiddenError ? new PageError("step", message) : new TransientError("step", message),
        true,
      );
      throw error;
    });
    const { status } = reply;
    if (isSuccess(reply)) {
      this.#served.add(endpointOf(url));
      this.#failures.delete(name);
      if (isKept) list[place] = this.#take(request, reply);
      // Some lists end with a batch that is not found.
    } else if (status !== 404 && status !== 410) {
      const Kind = isRetriable(reply) ? TransientError : PageError;
      fail(new Kind(`http-${status}`, `the page could not load ${shown(url)}: HTTP ${status}`), isRetriable(reply));
    }
    return reply;
  }

  /** Throws if the page lacks data that it asked for. `isAtEnd` says that the last action brought nothing. */
  checkComplete(isAtEnd: boolean): void {
    if (this.#capturedBytes > this.maxBytes) throw tooLarge(this.maxBytes);
    for (const [name, { error, isCertain }] of this.#failures) {
      if (isCertain || isAtEnd) throw error;
      this.#failures.delete(name);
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
