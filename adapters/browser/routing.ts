import type { Page, Request, Route } from "playwright-core";
import { messageOf } from "../../engine/errors.ts";
import type { Secrets } from "../../engine/secrets/secrets.ts";
import { detectCharset } from "../../engine/web/charset.ts";
import type { HttpPlan } from "../../rdf/plan.ts";
import type { Cookies } from "../http/cookies.ts";
import { type Exchange, isSuccess, type Reply, type Send } from "../http/exchange.ts";
import { MAX_REDIRECTS, tooManyRedirects } from "../http/redirects.ts";
import { withRetries } from "../http/retries.ts";
import type { CookieBridge } from "./cookie-bridge.ts";
import { DataRequests, isData, mayBeData } from "./data-requests.ts";
import type { ResourceCache } from "./resource-cache.ts";

/** What the browser has in place of a network. */
export interface Network {
  settings: HttpPlan;
  userAgent: string;
  timezone: string | undefined;
  cookies: Cookies;
  secrets: Secrets;
  cache: ResourceCache;
  /** Follows redirects, and knows nothing of robots.txt. */
  sendOnce: Send;
  /** The folder for pictures of the pages on which a step failed. */
  screenshots?: string;
}

/** They add nothing to the markup, or never end. */
const UNWANTED = new Set(["media", "font", "texttrack", "manifest", "eventsource", "ping"]);
/** An image that failed would run its `onerror`, which often replaces its address. */
const BLANK_IMAGE = Buffer.from("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7", "base64");
const SET_BY_THE_CHAIN = /^(cookie|host|user-agent|accept-encoding|content-length|connection|sec-ch-.*)$/;
const USED_BY_THE_CHAIN = /^(set-cookie|content-(encoding|length|disposition)|transfer-encoding|location)$/;

export function isRenderable(reply: Reply): boolean {
  const type = reply.headers["content-type"];
  return isSuccess(reply) && reply.bytes.length > 0 && (!type || /html/i.test(type));
}

/** Answers the requests of one visit through the task's chain. */
export class Router {
  /** How many the main frame has asked for. */
  documents = 0;
  /** The origins of the main frame's documents. */
  readonly origins = new Set<string>();
  isNavigating = true;
  charset = "utf-8";
  /** Set when the main frame went on to an error or to something that is no HTML, which is then the result. */
  unrenderable: Reply | undefined;
  firstFailure: string | undefined;
  lastActiveAt = performance.now();
  /** When the last of the requests that keep the host's delay was answered. */
  answeredAt = 0;
  readonly data: DataRequests;
  /** Documents that were fetched before the browser asked for them, by address. */
  readonly #held = new Map<string, Reply>();
  /** Whether the main frame was last given a real document, rather than a step towards one. */
  #isLastStop = false;
  #hops = 0;
  #inFlight = 0;
  #paced = 0;
  /** The hosts that the last action has asked for data. It is unset until a step acts. */
  #askedHosts: Set<string> | undefined;
  /** Set while nobody reads the page. */
  #pause: { over: Promise<void>; end(): void } | undefined;

  constructor(
    private readonly network: Network,
    private readonly tab: { page: Page; cookies: CookieBridge },
    private readonly exchange: Exchange,
    document: Reply,
    private readonly sendPage: Send,
    private readonly end: AbortController,
  ) {
    this.data = new DataRequests(exchange.render ?? {}, document.url, network.settings.maxBytes);
    this.#held.set(document.url.href, document);
    tab.cookies.forgetDocuments();
    end.signal.addEventListener("abort", () => this.resume());
  }

  get isBusy(): boolean {
    return this.#inFlight > 0;
  }

  /** Whether an action's own request is under way. It may have to wait long for its turn at the host. */
  get isAnswering(): boolean {
    return this.#paced > 0;
  }

  beginAction(): void {
    this.#askedHosts = new Set();
    this.#hops = 0;
  }

  /** A page that waits to be turned sends nothing meanwhile. */
  hold(): void {
    let end = (): void => undefined;
    const over = new Promise<void>((resolve) => (end = resolve));
    if (!this.end.signal.aborted) this.#pause ??= { over, end };
  }

  resume(): void {
    this.#pause?.end();
    this.#pause = undefined;
  }

  fail(error: Error): void {
    this.end.abort(error);
  }

  noteNavigated(): void {
    if (this.#isLastStop) this.isNavigating = false;
  }

  async answer(route: Route): Promise<void> {
    const request = route.request();
    const isMain = request.isNavigationRequest() && request.frame() === this.tab.page.mainFrame();
    // The tab's last page is there until this one has taken its place.
    const isOfLastPage = isMain
      ? this.documents === 0 && !this.#held.has(new URL(request.url()).href)
      : this.origins.size === 0;
    if (isOfLastPage) return route.abort("aborted").catch(() => undefined);
    this.#inFlight++;
    try {
      if (this.#pause) await this.#pause.over;
      this.end.signal.throwIfAborted();
      if (request.resourceType() === "image") await route.fulfill({ contentType: "image/gif", body: BLANK_IMAGE });
      else if (UNWANTED.has(request.resourceType())) await route.abort();
      else if (request.isNavigationRequest()) await this.#navigate(route, isMain);
      else await this.#load(route);
    } catch (error) {
      if (isMain) this.end.abort(error);
      this.firstFailure ??= `${request.url()}: ${messageOf(error)}`;
      await route.abort().catch(() => undefined);
    } finally {
      this.#inFlight--;
      this.lastActiveAt = performance.now();
    }
  }

  async #navigate(route: Route, isMain: boolean): Promise<void> {
    const url = new URL(route.request().url());
    let reply = this.#held.get(url.href);
    this.#held.delete(url.href);
    if (isMain) {
      [this.isNavigating, this.#isLastStop] = [true, false];
      this.documents++;
      if (!reply && ++this.#hops > MAX_REDIRECTS) throw tooManyRedirects(url);
    }
    reply ??= await this.#send(route.request(), isMain);
    if (isMain && !isRenderable(reply)) {
      this.unrenderable = reply;
      return route.abort("aborted");
    }
    if (reply.url.href !== url.href) {
      // Playwright does not intercept the hop after a 3xx, so a script takes the frame to where the chain ended.
      this.#held.set(reply.url.href, reply);
      const body = `<script>location.replace(${JSON.stringify(reply.url.href)})</script>`;
      return route.fulfill({ contentType: "text/html", body });
    }
    const headers = headersFor(reply);
    const charset = detectCharset(reply.bytes, headers["content-type"], this.exchange.charset);
    // The browser must read an unlabelled or mislabelled page as we do.
    headers["content-type"] = `${headers["content-type"]?.split(";")[0] ?? "text/html"}; charset=${charset}`;
    await this.tab.cookies.sync(reply.url);
    if (isMain) [this.charset, this.#isLastStop] = [charset, true];
    if (isMain) this.origins.add(url.origin);
    await route.fulfill({ status: reply.status, headers, body: reply.bytes });
  }

  async #load(route: Route): Promise<void> {
    const request = route.request();
    const send = async (): Promise<Reply> => {
      const reply = await this.#send(request, false);
      if (!mayRead(request, reply)) throw new Error("its server does not let other origins read it (CORS)");
      if (reply.headers["set-cookie"] || !isShared) await this.tab.cookies.sync();
      return reply;
    };
    const isShared = request.resourceType() === "script" || request.resourceType() === "stylesheet";
    const answer = isShared ? this.network.cache.get(request.url(), send) : send();
    const reply = await this.data.watch(request, this.#askedHosts !== undefined, answer);
    if (reply.status >= 400) this.firstFailure ??= `${request.url()}: HTTP ${reply.status}`;
    await route.fulfill({ status: reply.status, headers: headersFor(reply), body: reply.bytes });
  }

  async #send(request: Request, isMain: boolean): Promise<Reply> {
    const url = new URL(request.url());
    url.username = url.password = "";
    const isOwn = url.origin === this.exchange.url.origin;
    const asked = Object.entries(request.headers()).filter(([name]) => !SET_BY_THE_CHAIN.test(name));
    // What a step asks for is the next page of a list by another name, so it is as polite.
    const isContent = (mayBeData(request) || request.isNavigationRequest()) && this.data.mayBeContent(url);
    const hosts = isMain || isContent ? this.#askedHosts : undefined;
    const isPaced = hosts !== undefined && !hosts.has(url.host);
    hosts?.add(url.host);
    const exchange: Exchange = {
      method: request.method(),
      url,
      headers: { ...(isOwn ? this.exchange.headers : {}), ...Object.fromEntries(asked) },
      body: request.postDataBuffer() ?? undefined,
      purpose: isMain || isPaced ? "page" : "resource",
      render: this.exchange.render,
      grant: this.exchange.grant,
      signal: this.end.signal,
    };
    const { settings, sendOnce } = this.network;
    const send = isMain || hosts ? this.sendPage : sendOnce;
    // A page is not kept waiting for the retries of an advertiser.
    const retries = withRetries(isOwn || hosts ? settings.retries : 0, this.end.signal);
    if (isPaced) this.#paced++;
    try {
      await this.tab.cookies.sync();
      return await (isMain ? send(exchange) : retries(exchange, send));
    } finally {
      if (isPaced) [this.#paced, this.answeredAt] = [this.#paced - 1, performance.now()];
    }
  }
}

function headersFor({ headers }: Reply): Record<string, string> {
  const passed = Object.entries(headers).filter(([name]) => !USED_BY_THE_CHAIN.test(name));
  return Object.fromEntries(passed.map(([name, value]) => [name, String(value)]));
}

/** Playwright waives CORS for what it fulfils, which would let any page read the sites that the task is logged in to. */
function mayRead(request: Request, { url, headers }: Reply): boolean {
  if (!isData(request)) return true;
  const origin = request.headers().origin ?? new URL(request.url()).origin;
  return [url.origin, headers["access-control-allow-origin"]].some((allowed) => allowed === origin || allowed === "*");
}
