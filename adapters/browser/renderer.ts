import type { Browser } from "playwright-core";
import { hostOf } from "../../engine/web/address.ts";
import type { Exchange, Reply, Send } from "../http/exchange.ts";
import { launchChromium } from "./chromium.ts";
import { ResourceCache } from "./resource-cache.ts";
import { isRenderable, type Network } from "./routing.ts";
import { Tab } from "./tab.ts";

const MAX_TABS = 8;
/** Fewer than all, so that a slow host leaves room for the others. */
const MAX_TABS_FOR_A_HOST = 4;

/** Renders a task's pages in one browser. */
export class Renderer {
  readonly #network: Network;
  #browser: Promise<Browser> | undefined;
  #isClosed = false;
  /** The host of each open tab. */
  readonly #open: string[] = [];
  readonly #waiting = new Set<{ host: string; admit(): void }>();

  constructor(
    network: Omit<Network, "cache">,
    private readonly signal: AbortSignal,
  ) {
    this.#network = { ...network, cache: new ResourceCache() };
  }

  /** Starts the browser, so that a missing one is reported before any request. */
  async open(): Promise<void> {
    await this.#running();
  }

  /** The page is fetched first, so that one which is gone, forbidden or no HTML costs no tab. */
  async render(exchange: Exchange, sendPage: Send): Promise<Reply> {
    const document = await sendPage({ ...exchange, inspect: undefined });
    const reply = isRenderable(document) ? await this.#inTab(exchange, document, sendPage) : document;
    exchange.inspect?.(reply);
    return reply;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    const browser = await this.#browser?.catch(() => undefined);
    await browser?.close();
  }

  async #inTab(exchange: Exchange, document: Reply, sendPage: Send): Promise<Reply> {
    const host = hostOf(document.url.href);
    await new Promise<void>((admit) => {
      this.#waiting.add({ host, admit });
      this.#admit();
    });
    try {
      this.signal.throwIfAborted();
      const browser = await this.#running();
      return await new Tab(this.#network, exchange, sendPage).render(browser, document, this.signal);
    } finally {
      this.#open.splice(this.#open.indexOf(host), 1);
      this.#admit();
    }
  }

  #admit(): void {
    const forAHost = Math.min(MAX_TABS_FOR_A_HOST, this.#network.settings.concurrency);
    for (const waiter of this.#waiting) {
      if (this.#open.length >= MAX_TABS) return;
      if (this.#open.filter((host) => host === waiter.host).length >= forAHost) continue;
      this.#waiting.delete(waiter);
      this.#open.push(waiter.host);
      waiter.admit();
    }
  }

  /** A browser that crashed is replaced when the next page needs one. */
  #running(): Promise<Browser> {
    if (this.#isClosed) throw new Error("the renderer is closed");
    return (this.#browser ??= launchChromium().then((browser) =>
      browser.once("disconnected", () => (this.#browser = undefined)),
    ));
  }
}
