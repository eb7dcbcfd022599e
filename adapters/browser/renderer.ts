import type { Browser } from "playwright-core";
import { SluiceError, TransientError } from "../../engine/errors.ts";
import { digestOf } from "../../engine/values.ts";
import { hostOf } from "../../engine/web/address.ts";
import { looksLikeAKey, namesASession } from "../../rdf/secrets/secret.ts";
import { type Exchange, type Reply, type Send } from "../http/exchange.ts";
import { firstLineOf, launchChromium } from "./chromium.ts";
import { ResourceCache } from "./resource-cache.ts";
import { isRenderable, type Network } from "./routing.ts";
import { type LoginStorage, Tab } from "./tab.ts";
import { Visit } from "./visit.ts";

const MAX_TABS = 8;
/** Fewer than all, so that a slow host leaves room for the others. */
const MAX_TABS_FOR_A_HOST = 4;
/** Pages that stay open for the next click of their pager. One that is closed has to be clicked through again. */
const MAX_KEPT_OPEN = 16;
const HUNG_AFTER_MS = 60_000;

/** Renders a task's pages in one browser. */
export class Renderer {
  readonly #network: Network;
  #browser: Promise<Browser> | undefined;
  #isClosed = false;
  #login: LoginStorage | undefined;
  /** The host of each tab at work. */
  readonly #working: string[] = [];
  readonly #waiting = new Set<{ host: string; admit(): void }>();
  /** Tabs that are free, or about to be. One that turns out to be of no more use gives nothing. */
  readonly #spare: Promise<Tab | undefined>[] = [];
  /** The oldest first. */
  readonly #keptOpen = new Map<string, Visit>();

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
    const name = nameOf(exchange);
    const open = this.#takeOpen(name, exchange);
    const start = open ?? (await sendPage({ ...exchange, inspect: undefined }));
    if (!(start instanceof Visit) && !isRenderable(start)) return (exchange.inspect?.(start), start);
    return this.#inTurn(exchange, async () => {
      const visit =
        start instanceof Visit ? start : new Visit(await this.#tab(), this.#network, exchange, start, sendPage);
      const reply = await this.#read(visit, exchange);
      if (visit.hasNext) this.#keepOpen(name, visit);
      else this.#release(visit);
      return reply;
    });
  }

  /** Does a login's steps in a tab of their own. Later pages start with the storage that they leave. */
  async logIn(exchange: Exchange, send: Send): Promise<Reply> {
    const document = await send(exchange);
    if (!isRenderable(document)) return document;
    const visit = new Visit(await this.#newTab(undefined), this.#network, exchange, document, send);
    const reply = await this.#read(visit, exchange);
    this.#login = await visit.tab.readStorage().catch(browserFailure);
    const { lasting, session } = this.#login;
    const stored = lasting.flatMap(({ localStorage }) => localStorage.map(({ name, value }) => [name, value] as const));
    // The site's own scripts decide where such a token goes. It is only to be hidden.
    for (const [name, value] of [...stored, ...session.entries])
      if (namesASession(name) && looksLikeAKey(value))
        this.#network.secrets.learn(`storage.${name.replace(/\W/g, "-")}`, value, { place: "login", hosts: ["*"] });
    visit.end();
    await visit.tab.close();
    return reply;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const visit of this.#keptOpen.values()) visit.end();
    const browser = await this.#browser?.catch(() => undefined);
    await browser?.close();
  }

  async #read(visit: Visit, exchange: Exchange): Promise<Reply> {
    try {
      const reply = await visit.read(exchange, this.signal);
      exchange.inspect?.(reply);
      return reply;
    } catch (error) {
      visit.end();
      await visit.tab.close();
      throw error;
    }
  }

  /** The page of an earlier request, if clicks lead from there to what is asked for now. */
  #takeOpen(name: string, { render }: Exchange): Visit | undefined {
    const visit = this.#keptOpen.get(name);
    if (!visit) return undefined;
    this.#keptOpen.delete(name);
    if (!visit.isOver && this.#isCurrent(visit.tab) && visit.turn < (render?.pager?.turn ?? 0)) return visit;
    this.#release(visit);
    return undefined;
  }

  #keepOpen(name: string, visit: Visit): void {
    for (const [other, old] of this.#keptOpen) {
      if (other !== name && this.#keptOpen.size < MAX_KEPT_OPEN) continue;
      this.#keptOpen.delete(other);
      this.#release(old);
    }
    this.#keptOpen.set(name, visit);
  }

  #release(visit: Visit): void {
    const { tab } = visit;
    visit.end();
    if (this.#spare.length >= MAX_TABS) return void tab.close();
    this.#spare.push(tab.clear().then((isUsable) => (isUsable ? tab : void tab.close())));
  }

  #isCurrent(tab: Tab): boolean {
    return tab.browser.isConnected() && tab.login === this.#login;
  }

  async #tab(): Promise<Tab> {
    while (this.#spare.length > 0) {
      const tab = await this.#spare.shift();
      if (tab && this.#isCurrent(tab)) return tab;
      void tab?.close();
    }
    return this.#newTab(this.#login);
  }

  async #newTab(login: LoginStorage | undefined): Promise<Tab> {
    const browser = await this.#running();
    // A browser that cannot even open a tab is hung, and is closed so that another takes its place.
    const timer = setTimeout(() => void browser.close().catch(() => undefined), HUNG_AFTER_MS);
    return Tab.open(browser, this.#network, login)
      .catch(browserFailure)
      .finally(() => clearTimeout(timer));
  }

  async #inTurn(exchange: Exchange, work: () => Promise<Reply>): Promise<Reply> {
    const host = hostOf(exchange.url.href);
    await new Promise<void>((admit) => {
      this.#waiting.add({ host, admit });
      this.#admit();
    });
    try {
      this.signal.throwIfAborted();
      return await work();
    } finally {
      this.#working.splice(this.#working.indexOf(host), 1);
      this.#admit();
    }
  }

  #admit(): void {
    const forAHost = Math.min(MAX_TABS_FOR_A_HOST, this.#network.settings.concurrency);
    for (const waiter of this.#waiting) {
      if (this.#working.length >= MAX_TABS) return;
      if (this.#working.filter((host) => host === waiter.host).length >= forAHost) continue;
      this.#waiting.delete(waiter);
      this.#working.push(waiter.host);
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

/** The same for every state of one page. */
function nameOf({ url, headers, render }: Exchange): string {
  return digestOf([url.href, headers, { ...render, pager: render?.pager?.click }]);
}

function browserFailure(error: unknown): never {
  if (error instanceof SluiceError) throw error;
  throw new TransientError("browser", `the browser failed: ${firstLineOf(error)}`, { cause: error });
}
