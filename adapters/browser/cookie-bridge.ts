import type { BrowserContext, Cookie } from "playwright-core";
import type { Cookies } from "../http/cookies.ts";

type ByKey = Map<string, Cookie>;

/**
 * Keeps a tab's `document.cookie` and the task's jar alike. Requests take their cookies from the jar alone, so the
 * browser is given only those that a script may see.
 */
export class CookieBridge {
  /** The addresses of the tab's documents, by origin. */
  readonly #documents = new Map<string, string>();
  /** Each side as it was after the last exchange. What differs from that is news for the other side. */
  #inBrowser: ByKey = new Map();
  #inJar: ByKey = new Map();
  #latest: Promise<void> = Promise.resolve();

  constructor(
    private readonly cookies: Cookies,
    private readonly context: BrowserContext,
  ) {}

  /** The tab goes on to another page. */
  forgetDocuments(): void {
    this.#documents.clear();
  }

  sync(document?: URL): Promise<void> {
    if (document) this.#documents.set(document.origin, document.href);
    return (this.#latest = this.#latest.then(() => this.#exchange()));
  }

  async #exchange(): Promise<void> {
    const inBrowser = byKey(await this.context.cookies());
    for (const cookie of changes(this.#inBrowser, inBrowser)) this.#store(cookie);
    const inJar = byKey([...this.#documents.values()].flatMap((url) => this.#visibleAt(url)));
    const news = changes(this.#inJar, inJar).filter(
      (cookie) => cookie.expires === EXPIRED || inBrowser.get(keyOf(cookie))?.value !== cookie.value,
    );
    for (const cookie of news) {
      // The browser refuses some that the jar takes, such as one without a name.
      const isTaken = await this.context.addCookies([cookie]).then(
        () => true,
        () => false,
      );
      if (cookie.expires === EXPIRED) inBrowser.delete(keyOf(cookie));
      else if (isTaken) inBrowser.set(keyOf(cookie), cookie);
    }
    [this.#inBrowser, this.#inJar] = [inBrowser, inJar];
  }

  #store({ name, value, domain, path, expires, secure }: Cookie): void {
    const parts = [
      `${name}=${Buffer.from(value).toString("latin1")}`,
      `Path=${path}`,
      domain.startsWith(".") && `Domain=${domain}`,
      expires > 0 && `Expires=${new Date(expires * 1000).toUTCString()}`,
      secure && "Secure",
    ];
    this.cookies.set(parts.filter(Boolean).join("; "), `https://${domain.replace(/^\./, "")}/`, { byScript: true });
  }

  #visibleAt(url: string): Cookie[] {
    return this.cookies.jar.getCookiesSync(url, { http: false, allPaths: true }).map((cookie) => ({
      name: cookie.key,
      value: Buffer.from(cookie.value, "latin1").toString(),
      domain: `${cookie.hostOnly ? "" : "."}${cookie.domain}`,
      path: cookie.path ?? "/",
      expires: WITH_THE_SESSION,
      httpOnly: false,
      secure: cookie.secure,
      sameSite: "Lax",
    }));
  }
}

/** Values of `expires`, which is in seconds since 1970. */
const EXPIRED = 1;
const WITH_THE_SESSION = -1;

const keyOf = ({ domain, path, name }: Cookie): string => `${domain} ${path} ${name}`;
const byKey = (cookies: Cookie[]): ByKey => new Map(cookies.map((cookie) => [keyOf(cookie), cookie]));

/** The cookies that are new or changed, and those that are gone as expired ones. */
function changes(before: ByKey, after: ByKey): Cookie[] {
  return [
    ...[...after.values()].filter((cookie) => before.get(keyOf(cookie))?.value !== cookie.value),
    ...[...before.values()].flatMap((cookie) => (after.has(keyOf(cookie)) ? [] : { ...cookie, expires: EXPIRED })),
  ];
}
