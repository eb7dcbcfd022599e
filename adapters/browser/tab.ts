import { setMaxListeners } from "node:events";
import type { Browser, BrowserContext, Page } from "playwright-core";
import { messageOf, PageError, SluiceError } from "../../engine/errors.ts";
import { pause } from "../../engine/run/signals.ts";
import { formatDuration } from "../../engine/time.ts";
import { decodeBytes, encodeText } from "../../engine/web/charset.ts";
import { tooLarge } from "../http/decompress.ts";
import { type Exchange, type Reply, type Send, TransientError } from "../http/exchange.ts";
import { firstLineOf } from "./chromium.ts";
import { type Network, Router } from "./routing.ts";

const POLL_MS = 50;
/** A page that has asked for nothing for this long has finished loading. */
const QUIET_MS = 500;
/** A page that polls its server is never quiet. */
const MAX_SETTLING_MS = 10_000;
const HUNG_AFTER_MS = 15_000;
const NAVIGATING = /context was destroyed|navigating|navigation/i;

/** One attempt at one page, in a browser context of its own. */
export class Tab {
  /** Aborted, with the reason, when the attempt is over. */
  readonly #end = new AbortController();
  readonly #router: Router;

  constructor(
    private readonly network: Network,
    private readonly exchange: Exchange,
    sendPage: Send,
  ) {
    setMaxListeners(0, this.#end.signal);
    this.#router = new Router(network, exchange, sendPage, this.#end);
  }

  async render(browser: Browser, document: Reply, stop: AbortSignal): Promise<Reply> {
    const { userAgent, timezone, settings } = this.network;
    const { signal } = this.#end;
    const onStop = (): void => this.#end.abort(stop.reason);
    const deadline = setTimeout(() => this.#end.abort(this.#lateness()), settings.timeoutMs);
    const ended = new Promise<never>((_, reject) => (signal.onabort = () => reject(signal.reason as Error)));
    const context = browser.newContext({
      userAgent,
      timezoneId: timezone,
      serviceWorkers: "block",
      acceptDownloads: false,
    });
    stop.addEventListener("abort", onStop);
    try {
      // A script that never returns leaves calls to the page unanswered, hence the race.
      return await Promise.race([ended, context.then((opened) => this.#load(opened, document))]);
    } catch (error) {
      stop.throwIfAborted();
      if (error instanceof SluiceError) throw error;
      throw new TransientError("browser", `the browser failed: ${firstLineOf(error)}`, { cause: error });
    } finally {
      clearTimeout(deadline);
      stop.removeEventListener("abort", onStop);
      this.#end.abort(new PageError("browser", "the page was closed"));
      await closeContext(context, browser);
    }
  }

  async #load(context: BrowserContext, document: Reply): Promise<Reply> {
    const page = await context.newPage();
    page.on("crash", () => this.#end.abort(new Error("the page crashed")));
    context.on("page", (popup) => void popup.close().catch(() => undefined));
    await this.#router.attach(page, document);
    const address = document.url.href + (this.exchange.render?.fragment ?? "");
    await page.goto(address, { waitUntil: "commit", timeout: 0 }).catch(ignoreNavigation);
    const settleBy = performance.now() + Math.min(MAX_SETTLING_MS, this.network.settings.timeoutMs / 2);
    for (; ; await pause(POLL_MS, this.#end.signal)) {
      const reply = this.#router.unrenderable ?? (await this.#look(page, settleBy).catch(ignoreNavigation));
      if (!reply) continue;
      await this.#router.saveCookies();
      return { ...reply, movedTo: document.movedTo };
    }
  }

  /** Gives the page if it is ready. */
  async #look(page: Page, settleBy: number): Promise<Reply | undefined> {
    const wait = this.exchange.render?.wait;
    const { navigations } = this.#router;
    if (this.#router.isNavigating || (await page.evaluate("document.readyState")) === "loading") return undefined;
    const isSettled = this.#router.quietMs >= QUIET_MS || performance.now() > settleBy;
    const isReady = wait === undefined ? isSettled : await hasMatch(page, wait);
    if (!isReady && !(isSettled && this.exchange.inspect)) return undefined;
    const reply = await this.#snapshot(page);
    if (this.#router.navigations !== navigations) return undefined;
    if (isReady) return reply;
    // A block page or a logged-out page will never have the element, and is told at once.
    this.exchange.inspect?.(reply);
    await pause(QUIET_MS, this.#end.signal);
    return undefined;
  }

  async #snapshot(page: Page): Promise<Reply> {
    const { maxBytes } = this.network.settings;
    const length = await page.evaluate<number>("document.documentElement?.outerHTML.length ?? 0");
    if (length > maxBytes) throw tooLarge(maxBytes);
    const html = await page.content();
    // The page keeps its charset where it can, since the queries of its links are sent in that.
    const own = this.#router.charset;
    const inOwn = encodeText(html, own);
    const isKept = own === "utf-8" || decodeBytes(inOwn, own) === html;
    const [bytes, charset] = isKept ? [inOwn, own] : [Buffer.from(html), "utf-8"];
    if (bytes.length > maxBytes) throw tooLarge(maxBytes);
    const url = new URL(/^https?:/.test(page.url()) ? page.url() : this.exchange.url);
    return { status: 200, headers: { "content-type": `text/html; charset=${charset}` }, url, bytes, charset };
  }

  #lateness(): TransientError {
    const wait = this.exchange.render?.wait;
    const what = wait === undefined ? "the page did not finish loading" : `nothing matched <request wait="${wait}">`;
    const { firstFailure } = this.#router;
    return new TransientError(
      "timeout",
      `${what} within ${formatDuration(this.network.settings.timeoutMs)} (<http timeout>)` +
        (firstFailure ? `; the page could not load ${firstFailure}` : ""),
    );
  }
}

/** A browser that does not even answer this is hung, and is closed so that another takes its place. */
async function closeContext(context: Promise<BrowserContext>, browser: Browser): Promise<void> {
  const timer = setTimeout(() => void browser.close().catch(() => undefined), HUNG_AFTER_MS);
  await context.then((opened) => opened.close()).catch(() => undefined);
  clearTimeout(timer);
}

async function hasMatch(page: Page, selector: string): Promise<boolean> {
  try {
    return (await page.locator(`css=${selector}`).count()) > 0;
  } catch (error) {
    if (!/selector/i.test(firstLineOf(error))) throw error;
    throw new PageError("bad-selector", `the browser does not understand <request wait="${selector}">; use plain CSS`);
  }
}

/** A page may leave for another at any moment. It is then looked at again. */
function ignoreNavigation(error: unknown): undefined {
  if (error instanceof SluiceError || !NAVIGATING.test(messageOf(error).split("\n", 1)[0] ?? "")) throw error;
  return undefined;
}
