import type { Page, Request, Route } from "playwright-core";
import { messageOf } from "../../engine/errors.ts";
import { detectCharset } from "../../engine/web/charset.ts";
import type { HttpPlan } from "../../rdf/plan.ts";
import type { Cookies } from "../http/cookies.ts";
import { type Exchange, isSuccess, type Reply, type Send } from "../http/exchange.ts";
import { MAX_REDIRECTS, tooManyRedirects } from "../http/redirects.ts";
import { CookieBridge } from "./cookie-bridge.ts";
import type { ResourceCache } from "./resource-cache.ts";

/** What the browser has in place of a network. Both ways to send follow redirects. */
export interface Network {
  settings: HttpPlan;
  userAgent: string;
  timezone: string | undefined;
  cookies: Cookies;
  cache: ResourceCache;
  sendOnce: Send;
  sendWithRetries: Send;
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

/** Answers the requests of one tab through the task's chain. */
export class Router {
  /** Of the main frame. */
  navigations = 0;
  isNavigating = true;
  charset = "utf-8";
  /** Set when the main frame went on to an error or to something that is no HTML, which is then the result. */
  unrenderable: Reply | undefined;
  firstFailure: string | undefined;
  /** Documents that were fetched before the browser asked for them, by address. */
  readonly #held = new Map<string, Reply>();
  #bridge: CookieBridge | undefined;
  /** Whether the main frame was last given a real document, rather than a step towards one. */
  #isLastStop = false;
  #inFlight = 0;
  #lastActiveAt = performance.now();

  constructor(
    private readonly network: Network,
    private readonly exchange: Exchange,
    private readonly sendPage: Send,
    private readonly end: AbortController,
  ) {}

  get quietMs(): number {
    return this.#inFlight > 0 ? 0 : performance.now() - this.#lastActiveAt;
  }

  async attach(page: Page, document: Reply): Promise<void> {
    const context = page.context();
    this.#bridge = new CookieBridge(this.network.cookies, context);
    this.#held.set(document.url.href, document);
    page.on("framenavigated", (frame) => {
      if (frame === page.mainFrame() && this.#isLastStop) this.isNavigating = false;
    });
    await context.routeWebSocket(/^/, (socket) => socket.close());
    // A popup is closed as it opens. Until then its requests go to the context, not the page.
    await context.route(/^/, (route) => route.abort().catch(() => undefined));
    await page.route(/^/, (route) => this.#answer(route, page));
  }

  async saveCookies(): Promise<void> {
    await this.#bridge?.sync();
  }

  async #answer(route: Route, page: Page): Promise<void> {
    const request = route.request();
    const isMain = request.isNavigationRequest() && request.frame() === page.mainFrame();
    this.#inFlight++;
    try {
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
      this.#lastActiveAt = performance.now();
    }
  }

  async #navigate(route: Route, isMain: boolean): Promise<void> {
    const url = new URL(route.request().url());
    let reply = this.#held.get(url.href);
    this.#held.delete(url.href);
    if (isMain) {
      [this.isNavigating, this.#isLastStop] = [true, false];
      if (!reply && ++this.navigations > MAX_REDIRECTS) throw tooManyRedirects(url);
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
    await this.#bridge?.sync(reply.url);
    if (isMain) [this.charset, this.#isLastStop] = [charset, true];
    await route.fulfill({ status: reply.status, headers, body: reply.bytes });
  }

  async #load(route: Route): Promise<void> {
    const request = route.request();
    const send = (): Promise<Reply> => this.#send(request, false);
    const isShared = request.resourceType() === "script" || request.resourceType() === "stylesheet";
    const reply = await (isShared ? this.network.cache.get(request.url(), send) : send());
    if (reply.status >= 400) this.firstFailure ??= `${request.url()}: HTTP ${reply.status}`;
    if (!mayRead(request, reply)) throw new Error("its server does not let other origins read it (CORS)");
    await this.#bridge?.sync();
    await route.fulfill({ status: reply.status, headers: headersFor(reply), body: reply.bytes });
  }

  async #send(request: Request, isMain: boolean): Promise<Reply> {
    const url = new URL(request.url());
    url.username = url.password = "";
    const isOwn = url.origin === this.exchange.url.origin;
    const asked = Object.entries(request.headers()).filter(([name]) => !SET_BY_THE_CHAIN.test(name));
    const exchange: Exchange = {
      method: request.method(),
      url,
      headers: { ...(isOwn ? this.exchange.headers : {}), ...Object.fromEntries(asked) },
      body: request.postDataBuffer() ?? undefined,
      purpose: isMain ? "page" : "resource",
      render: this.exchange.render,
      signal: this.end.signal,
    };
    await this.#bridge?.sync();
    if (isMain) return this.sendPage(exchange);
    // A page is not kept waiting for the retries of an advertiser.
    return isOwn ? this.network.sendWithRetries(exchange) : this.network.sendOnce(exchange);
  }
}

function headersFor({ headers }: Reply): Record<string, string> {
  const passed = Object.entries(headers).filter(([name]) => !USED_BY_THE_CHAIN.test(name));
  return Object.fromEntries(passed.map(([name, value]) => [name, String(value)]));
}

/** Playwright waives CORS for what it fulfils, which would let any page read the sites that the task is logged in to. */
function mayRead(request: Request, { url, headers }: Reply): boolean {
  if (request.resourceType() !== "xhr" && request.resourceType() !== "fetch") return true;
  const origin = request.headers().origin ?? new URL(request.url()).origin;
  return [url.origin, headers["access-control-allow-origin"]].some((allowed) => allowed === origin || allowed === "*");
}
