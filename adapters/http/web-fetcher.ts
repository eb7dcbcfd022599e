import { STATUS_CODES } from "node:http";
import type {
  Absence,
  Fetcher,
  Page,
  PageRequest,
  PageResponse,
  StoredFile,
  Validators,
} from "../../engine/contracts/fetcher.ts";
import { PageError } from "../../engine/errors.ts";
import { once } from "../../engine/lazy.ts";
import { type Secrets, secretsOf } from "../../engine/secrets/secrets.ts";
import type { Clock } from "../../engine/time.ts";
import { decodeText } from "../../engine/web/charset.ts";
import type { WorkerPool } from "../../engine/workers/worker-pool.ts";
import { headersReadBy, type Plan } from "../../rdf/plan.ts";
import type { Renderer } from "../browser/renderer.ts";
import { isS3Address } from "../../rdf/s3-address.ts";
import { type Files, FileStore } from "../files/file-store.ts";
import { listFiles, readLocalPage } from "../files/local-pages.ts";
import { withApiLogin } from "./api-login.ts";
import { throwIfRefused, withContentChecks } from "./content-checks.ts";
import { Cookies } from "./cookies.ts";
import {
  type Archive,
  chain,
  type Exchange,
  ForbiddenError,
  isSuccess,
  type Middleware,
  type Refusals,
  type Reply,
  type Send,
} from "./exchange.ts";
import { userAgentOf, withHeaders } from "./headers.ts";
import { type FormReader, Login } from "./login.ts";
import { pageMakerFor, toExchange, validatorsOf } from "./pages.ts";
import type { Politeness } from "./politeness.ts";
import { withRedirects } from "./redirects.ts";
import { afterTries, isRetriable, withRetries } from "./retries.ts";
import { withRobots } from "./robots.ts";
import { fetchMasked, learningSessions, unmaskValidators, withSecrets } from "./secrets.ts";
import { withSession } from "./session.ts";
import type { SharedCookies } from "./shared-cookies.ts";
import { Transport } from "./transport.ts";
import { WorkerTransport } from "./worker-transport.ts";

export interface WebFetcherOptions {
  plan: Plan;
  politeness: Politeness;
  signal: AbortSignal;
  filesFolder: string;
  cookieFile: string;
  /** The folder for pictures of the pages on which a browser step failed. */
  screenshots?: string;
  /** Takes the place of the file, if other processes work on the task. */
  shareCookies?: (cookies: Cookies) => SharedCookies;
  readForm: FormReader;
  /** It is closed with the fetcher. */
  archive?: Archive;
  /** The threads that will read the pages, and so had best fetch them. */
  workers?: WorkerPool;
}

const HINTS: Record<number, string> = {
  401: "; the site wants a <login> or an Authorization <header>",
  403: "; the site may want a <login>, a Referer <header> or another <http useragent>",
  407: "; put the user and password in the proxy's address",
};

/** What a task without a login is known to its sites by. */
function credentialsOf({ secrets }: Plan): string {
  return secrets.flatMap(({ origins, value }) => (origins.length > 0 ? value : [])).join("\n");
}

/** A class may take seconds for a page, and a thread's sockets would wait behind it. A browser needs the bytes itself. */
function readsQuickly({ filters }: Plan): boolean {
  return filters.every((filter) => !filter.class && !filter.request.render);
}

function hintFor({ status, withheld, url }: Reply): string {
  if (!withheld) return HINTS[status] ?? "";
  return `; ${url.host} was not sent ${withheld.join(" or ")}, which the rule wrote for another origin; see <header hosts>`;
}

/** Fetches a task's pages and files from the web and from disk. */
export class WebFetcher implements Fetcher {
  readonly #transport: Transport | WorkerTransport;
  readonly #cookies = new Cookies();
  readonly #sharedCookies: SharedCookies | undefined;
  readonly #files: () => Promise<Files>;
  readonly #refusals: Refusals;
  readonly #login: Login | undefined;
  readonly #renderer: () => Promise<Renderer>;
  readonly #send: Send;
  readonly #secrets: Secrets;
  readonly #toPage: (reply: Reply) => Page;
  /** A 304 says nothing about the headers, which may have changed. */
  readonly #readsHeaders: boolean;
  #isRendering = false;

  constructor(private readonly options: WebFetcherOptions) {
    const { plan, politeness, signal, archive } = options;
    const isReplay = plan.replayAt !== undefined;
    const { http, timezone } = plan;
    const { trustedOrigins } = http;
    const clock: Clock = { now: Date.now(), timezone };
    const userAgent = userAgentOf(http, clock);
    const cookies = this.#cookies;
    const secrets = (this.#secrets = secretsOf(plan));
    const sharedCookies = (this.#sharedCookies = options.shareCookies?.(cookies));
    this.#transport =
      options.workers && !archive && readsQuickly(plan)
        ? new WorkerTransport(http, signal, options.workers)
        : new Transport(http, signal);
    this.#files = once(async () =>
      isS3Address(options.filesFolder)
        ? new (await import("../files/bucket-store.ts")).BucketStore(options.filesFolder, signal)
        : new FileStore(options.filesFolder),
    );
    this.#refusals = { blocked: http.blocked, loggedOut: plan.login?.loggedOut };

    this.#toPage = pageMakerFor(plan);
    this.#readsHeaders = headersReadBy(plan.filters).length > 0;

    const retries = withRetries(http.retries, signal);
    const sendHop = chain(
      [
        archive?.hops ?? [],
        politeness.middleware(http, signal),
        plan.login?.api ? withApiLogin(plan.login, secrets) : [],
        withHeaders(http, clock),
        withSecrets(secrets),
        sharedCookies?.middleware ?? [],
        cookies.middleware,
        plan.login ? learningSessions(secrets) : [],
      ].flat(),
      this.#transport.send,
    );
    const sendOnce = chain([withRedirects], sendHop);
    const sendWithRetries = chain([retries], sendOnce);
    const inBrowser: Send = async (exchange) => (await this.#renderer()).logIn(exchange, sendWithRetries);
    const login =
      !plan.login || isReplay
        ? undefined
        : new Login({
            ...options,
            plan: plan.login,
            clock,
            secrets,
            cookies,
            sharedCookies,
            trustedOrigins,
            send: sendWithRetries,
            inBrowser,
          });
    this.#login = login;
    this.#renderer = once(async () => {
      this.#isRendering = true;
      const { Renderer } = await import("../browser/renderer.ts");
      return new Renderer(
        { settings: http, userAgent, timezone, cookies, secrets, sendOnce, screenshots: options.screenshots },
        signal,
      );
    });
    this.#send = chain(
      [
        retries,
        login && withSession(() => login.logIn(), trustedOrigins),
        withContentChecks(this.#refusals),
        archive?.renderings,
        this.#withBrowser,
        withRedirects,
        http.robots
          ? withRobots({
              userAgent,
              send: sendWithRetries,
              loginUrl: plan.login?.url,
              memory: isReplay ? undefined : politeness.memory,
            })
          : undefined,
      ].filter((step) => step !== undefined),
      sendHop,
    );
  }

  /** Whether a site has set a cookie, on which its later pages may depend. */
  get hasCookies(): boolean {
    return !this.#cookies.isEmpty;
  }

  async open(): Promise<void> {
    if (this.options.plan.replayAt !== undefined) return;
    await (await this.#files()).check?.();
    if (this.options.plan.filters.some(({ request }) => request.render)) await (await this.#renderer()).open();
    if (this.#login) await this.#login.open();
    else await this.#sharedCookies?.open(credentialsOf(this.options.plan), false, () => Promise.resolve());
  }

  fetch(request: PageRequest, validators?: Validators): Promise<PageResponse> {
    return fetchMasked(this.#secrets, request, validators, (...unmasked) => this.#fetch(...unmasked));
  }

  async #fetch(request: PageRequest, validators?: Validators): Promise<PageResponse> {
    const { plan } = this.options;
    if (request.url.startsWith("file:")) return readLocalPage(request.url, plan.http.maxBytes, request.mayHold);
    // A browser needs the bytes here, as does whoever learns a token.
    const mayHold = request.mayHold && !request.render && !request.givesToken ? this.#refusals : undefined;
    if (request.api) {
      const answer = await this.#send({ ...toExchange(request, "api"), mayHold });
      return { kind: "page", page: { ...this.#toPage(answer), status: isSuccess(answer) ? 200 : answer.status } };
    }
    const isConditional = request.method === "GET" && !request.render && !this.#readsHeaders;
    const exchange = toExchange(request, "page", isConditional ? validators : undefined);
    exchange.mayHold = mayHold;
    const reply = await this.#exchange(exchange);
    if ("kind" in reply) return reply;
    if (reply.status === 304) return { kind: "unchanged" };
    return {
      kind: "page",
      page: this.#toPage(reply),
      validators: isConditional ? validatorsOf(reply) : undefined,
      movedTo: reply.movedTo?.href,
    };
  }

  async download(url: string, referer: string | undefined, earlier?: StoredFile): Promise<StoredFile | Absence> {
    // Many sites serve their images only to their own pages.
    const headers = {
      accept: "*/*",
      "accept-encoding": "identity",
      ...(referer?.startsWith("http") ? { referer } : {}),
    };
    const secrets = this.#secrets;
    const files = await this.#files();
    const validators = unmaskValidators(
      secrets,
      earlier && (await files.holds(earlier.path)) ? earlier.validators : undefined,
    );
    const reply = await this.#exchange({
      ...toExchange({ method: "GET", url: secrets.unmaskAddress(url), headers }, "file", validators),
      save: this.#save,
    });
    if ("kind" in reply) return reply;
    if (reply.status === 304 && earlier && validators) return earlier;
    if (!reply.savedAt) throw new PageError(`http-${reply.status}`, `HTTP ${reply.status}`);
    return {
      kind: "file",
      path: (await files.keep?.(reply.savedAt)) ?? reply.savedAt,
      contentType: reply.headers["content-type"] ?? "",
      validators: secrets.maskIn(validatorsOf(reply)),
    };
  }

  async readStored({ path }: StoredFile): Promise<Uint8Array> {
    return (await this.#files()).read(path);
  }

  listFiles(pattern: string): Promise<string[]> {
    return listFiles(pattern, this.options.plan.directory);
  }

  async close(): Promise<void> {
    this.#transport.close();
    if (this.#isRendering) await (await this.#renderer()).close();
    await this.options.archive?.close();
    this.#cookies.save();
  }

  readonly #withBrowser: Middleware = (exchange, next) =>
    exchange.render ? this.#renderer().then((renderer) => renderer.render(exchange, next)) : next(exchange);

  /** A web page in place of a file may be the site turning the download away, and is then never stored. */
  readonly #save: Exchange["save"] = (body, { headers, url }) => {
    const contentType = headers["content-type"] ?? "";
    const inspect = (head: Buffer): void => {
      if (/html/i.test(contentType)) throwIfRefused(decodeText(head, contentType), this.#refusals);
    };
    const name = /filename\*?\s*=\s*"?([^";]+)/i.exec(headers["content-disposition"] ?? "")?.[1] ?? url.pathname;
    return this.#files().then((files) => files.save(body, { contentType, name, inspect }));
  };

  async #exchange(exchange: Exchange): Promise<Reply | Absence> {
    let reply: Reply;
    try {
      reply = await this.#send(exchange);
    } catch (error) {
      if (error instanceof ForbiddenError) return { kind: "forbidden", reason: error.message };
      throw error;
    }
    const { status } = reply;
    if (isSuccess(reply) || status === 304) return reply;
    const described = `HTTP ${status} ${STATUS_CODES[status] ?? ""}`.trim();
    if (status === 404 || status === 410) return { kind: "gone", reason: described };
    throw new PageError(
      `http-${status}`,
      described + (isRetriable(reply) ? afterTries(this.options.plan.http.retries) : hintFor(reply)),
    );
  }
}
