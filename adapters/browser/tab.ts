import type { Browser, BrowserContext, Page } from "playwright-core";
import { packageFile } from "../../engine/package.ts";
import { withoutFragment } from "../../engine/web/address.ts";
import { CookieBridge } from "./cookie-bridge.ts";
import { ask, ignoreNavigation } from "./frames.ts";
import type { Network, Router } from "./routing.ts";

const HUNG_AFTER_MS = 15_000;
/** A page's process grows with every page that it has shown. */
const MAX_USES = 200;

/** What a login left in the browser. Its cookies are in the task's jar. */
export interface LoginStorage {
  lasting: Awaited<ReturnType<BrowserContext["storageState"]>>["origins"];
  session: { origin: string; entries: [string, string][] };
}

/** A browser context with its one page. Making one costs more than most pages do, so it shows one after another. */
export class Tab {
  /** Answers the page's requests. Between two visits nothing does. */
  router: Router | undefined;
  readonly cookies: CookieBridge;
  #uses = 0;

  private constructor(
    readonly browser: Browser,
    readonly page: Page,
    /** The login that it belongs to. */
    readonly login: LoginStorage | undefined,
    network: Network,
  ) {
    this.cookies = new CookieBridge(network.cookies, page.context());
  }

  static async open(browser: Browser, network: Network, login: LoginStorage | undefined): Promise<Tab> {
    const context = await browser.newContext({
      userAgent: network.userAgent,
      timezoneId: network.timezone,
      serviceWorkers: "block",
      acceptDownloads: false,
      reducedMotion: "reduce",
      storageState: login && { cookies: [], origins: login.lasting },
    });
    await context.addInitScript({ path: packageFile("dist/in-page.js") });
    if (login) await context.addInitScript(restoreSession, login.session);
    // A popup is closed as it opens. Until then its requests go to the context, not the page.
    await context.route(/^/, (route) => route.abort().catch(() => undefined));
    const page = await context.newPage();
    const tab = new Tab(browser, page, login, network);
    context.on("page", (popup) => void popup.close().catch(() => undefined));
    page.on("crash", () => tab.router?.fail(new Error("the page crashed")));
    page.on("framenavigated", (frame) => frame === page.mainFrame() && tab.router?.noteNavigated());
    await page.route(/^/, (route) => tab.router?.answer(route) ?? route.abort().catch(() => undefined));
    return tab;
  }

  async readStorage(): Promise<LoginStorage> {
    const { origins } = await this.page.context().storageState({ indexedDB: true });
    const session = await this.page.evaluate<LoginStorage["session"]>(
      "({ origin: location.origin, entries: Object.entries(sessionStorage) })",
    );
    return { lasting: origins, session };
  }

  /**
   * Brings the page to a stop, and has it empty its storage as it is left, unless that holds a login. Going to a blank
   * page would cost as much as loading the next. Gives whether the tab can be used again.
   */
  async clear(): Promise<boolean> {
    const origins = this.router?.origins.size;
    this.router = undefined;
    if (origins !== 1 || ++this.#uses >= MAX_USES) return false;
    const timer = setTimeout(() => void this.close(), HUNG_AFTER_MS);
    return ask(this.page.mainFrame(), "stop", this.login === undefined)
      .catch(() => false)
      .finally(() => clearTimeout(timer));
  }

  /** Loads the page anew, also if its address differs from the last one's only after the `#`. */
  async load(address: string): Promise<void> {
    const { page } = this;
    const isSameDocument = withoutFragment(page.url()) === withoutFragment(address);
    for (const url of isSameDocument ? ["about:blank", address] : [address])
      await page.goto(url, { waitUntil: "commit", timeout: 0 }).catch(ignoreNavigation);
  }

  /** A browser that does not even answer this is hung, and is closed so that another takes its place. */
  async close(): Promise<void> {
    this.router = undefined;
    const timer = setTimeout(() => void this.browser.close().catch(() => undefined), HUNG_AFTER_MS);
    await this.page
      .context()
      .close()
      .catch(() => undefined);
    clearTimeout(timer);
  }
}

/** Runs in the page. */
function restoreSession({ origin, entries }: LoginStorage["session"]): void {
  const page = globalThis as unknown as {
    origin: string;
    sessionStorage: { length: number; setItem(name: string, value: string): void };
  };
  if (page.origin === origin && page.sessionStorage.length === 0)
    for (const [name, value] of entries) page.sessionStorage.setItem(name, value);
}
