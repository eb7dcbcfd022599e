import { Cookie, getPublicSuffix } from "tough-cookie";
import type { Session, Sessions, SiteCookies } from "../../engine/contracts/sharing.ts";
import { memoize } from "../../engine/lazy.ts";
import { Cipher } from "../../engine/secrets/cipher.ts";
import { type Cookies, escapedPath } from "./cookies.ts";
import { type Middleware, ShareLapsedError } from "./exchange.ts";

const keyOf = ({ domain, path, key }: Cookie): string => JSON.stringify([domain, path, key]);
const siteOf = (host: string): string =>
  getPublicSuffix(host, { allowSpecialUseDomain: true, ignoreError: true }) ?? host.replace(/^\[|\]$/g, "");

/**
 * Keeps a task's cookies alike in all its processes: a site's are read before each request, and those that it sets are
 * written before the reply goes on. Each login begins a new session, so a late answer to the old one spoils nothing.
 * They are stored encrypted with their owner, which stands for credentials that only the task's processes have.
 */
export class SharedCookies {
  /** None while this process logs in. */
  #session: string | undefined;
  #owner = "";
  readonly #cipherOf = memoize((owner) => new Cipher(owner));
  #unwritten: Cookie[] = [];
  /** By cookie, when this process last wrote it. A read that began before then may have the older value. */
  readonly #writtenAt = new Map<string, number>();

  constructor(
    private readonly cookies: Cookies,
    private readonly sessions: Sessions,
  ) {
    cookies.onSet = (cookie) => {
      this.#unwritten.push(cookie);
      this.#writtenAt.set(keyOf(cookie), Infinity);
    };
  }

  readonly middleware: Middleware = async (exchange, next) => {
    await this.#read(siteOf(exchange.url.hostname));
    // The read lasts for as long as the database is away.
    if (performance.now() > (exchange.sendBy ?? Infinity)) throw new ShareLapsedError();
    const reply = await next(exchange);
    await this.#write();
    return reply;
  };

  /** Takes up the session of the task's other processes, or with `trustsSaved` that of an earlier run, or else logs in. */
  async open(owner: string, trustsSaved: boolean, logIn: () => Promise<void>): Promise<void> {
    await this.#replace(owner, ({ isInUse }) => isInUse || trustsSaved, logIn);
  }

  /** Logs in again, unless another process has done so since. Gives whether one had. */
  renew(owner: string, logIn: () => Promise<void>): Promise<boolean> {
    const expired = this.#session;
    return this.#replace(owner, ({ id }) => id !== expired, logIn);
  }

  #replace(owner: string, willDo: (session: Session) => boolean, logIn: () => Promise<void>): Promise<boolean> {
    const { sessions, cookies } = this;
    return sessions.alone(async () => {
      this.#owner = owner;
      const { id: name } = this.#cipherOf(owner);
      await sessions.encryptOld(owner, name, (cookie) => this.#encrypt(cookie));
      const current = await sessions.current(name);
      const adopted = current && willDo(current) ? current.id : undefined;
      this.#session = undefined;
      if (adopted) cookies.clear();
      else await logIn();
      this.#unwritten = [];
      this.#writtenAt.clear();
      this.#session = adopted ?? (await sessions.begin(name, this.#bySite(await cookies.jar.store.getAllCookies())));
      return adopted !== undefined;
    });
  }

  async #read(site: string): Promise<void> {
    const [session, readAt] = [this.#session, performance.now()];
    const stored = session === undefined ? undefined : await this.sessions.read(session, site);
    for (const [key, encrypted] of Object.entries(stored ?? {})) {
      const cookie = Cookie.fromJSON(this.#cipherOf(this.#owner).decrypt(encrypted));
      if (cookie?.path) cookie.path = escapedPath(cookie.path);
      if (cookie && session === this.#session && (this.#writtenAt.get(key) ?? 0) < readAt)
        await this.cookies.jar.store.putCookie(cookie);
    }
  }

  async #write(): Promise<void> {
    const session = this.#session;
    if (session === undefined || this.#unwritten.length === 0) return;
    const written = this.#unwritten.splice(0);
    await Promise.all([...this.#bySite(written)].map(([site, cookies]) => this.sessions.add(session, site, cookies)));
    for (const cookie of written) this.#writtenAt.set(keyOf(cookie), performance.now());
  }

  #encrypt(cookie: unknown): string {
    return this.#cipherOf(this.#owner).encrypt(JSON.stringify(cookie));
  }

  #bySite(cookies: Cookie[]): Map<string, SiteCookies> {
    const sites = new Map<string, SiteCookies>();
    for (const cookie of cookies) {
      const site = siteOf(cookie.domain ?? "");
      sites.set(site, { ...sites.get(site), [keyOf(cookie)]: this.#encrypt(cookie) });
    }
    return sites;
  }
}
