import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import path from "node:path";
import type * as ToughCookie from "tough-cookie";
import { diskError } from "../../engine/errors.ts";
import { lazyPackage } from "../../engine/lazy.ts";
import { Cipher } from "../../engine/secrets/cipher.ts";
import type { Middleware } from "./exchange.ts";

const toughCookie = lazyPackage<typeof ToughCookie>("tough-cookie");
const FORMAT_VERSION = 2;
const SAVE_INTERVAL_MS = 200;

/** The jar is encrypted with the login's credentials, so other credentials cannot inherit the session. */
type Saved = { version: 2; jar: string } | { version: 1; owner: string; jar: ToughCookie.SerializedCookieJar };

/** A task's cookies. Most sites set none, so the jar is made when the first one comes. */
export class Cookies {
  onSet: ((cookie: ToughCookie.Cookie) => void) | undefined;
  #jar: ToughCookie.CookieJar | undefined;
  #keeping: { file: string; owner: string; cipher: Cipher } | undefined;
  #saveTimer: NodeJS.Timeout | undefined;

  get jar(): ToughCookie.CookieJar {
    return (this.#jar ??= new (toughCookie().CookieJar)(undefined, { looseMode: true }));
  }

  readonly middleware: Middleware = async (exchange, next) => {
    const { url, headers } = exchange;
    const stored = this.#jar?.getCookieStringSync(url.href);
    const reply = await next(
      stored ? { ...exchange, headers: { ...headers, cookie: joinCookies(headers.cookie, stored) } } : exchange,
    );
    for (const cookie of reply.headers["set-cookie"] ?? []) this.set(cookie, url.href);
    return reply;
  };

  get isEmpty(): boolean {
    return this.#jar === undefined;
  }

  clear(): void {
    this.#jar = undefined;
  }

  /** A script cannot replace an HttpOnly cookie. */
  set(cookie: string, url: string, { byScript = false } = {}): void {
    const stored = this.jar.setCookieSync(cookie, url, { ignoreError: true, http: !byScript });
    if (stored) this.onSet?.(stored);
    // A site may replace its session cookie at any time, and a kill must not lose the new one.
    if (this.#keeping) this.#saveTimer ??= setTimeout(() => this.#saveQuietly(), SAVE_INTERVAL_MS).unref();
  }

  /** Gives whether the file held this owner's cookies. Any other file costs no more than a login. */
  restore(file: string, owner: string): boolean {
    try {
      const saved = JSON.parse(readFileSync(file, "utf8")) as Saved;
      const cipher = new Cipher(owner);
      const jar = saved.version === 1 ? saved.owner === owner && saved.jar : cipher.decrypt(saved.jar);
      if (!jar) return false;
      this.#jar = toughCookie().CookieJar.deserializeSync(jar);
      this.#keeping = { file, owner, cipher };
      return true;
    } catch {
      return false;
    }
  }

  /** Keeps the cookies in a file that only the user can read, from now on. */
  keepIn(file: string, owner: string): void {
    this.#keeping = { file, owner, cipher: this.#keeping?.owner === owner ? this.#keeping.cipher : new Cipher(owner) };
    this.save();
  }

  save(): void {
    clearTimeout(this.#saveTimer);
    this.#saveTimer = undefined;
    if (!this.#keeping) return;
    const { file, cipher } = this.#keeping;
    const saved: Saved = { version: FORMAT_VERSION, jar: cipher.encrypt(JSON.stringify(this.jar.serializeSync())) };
    try {
      mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
      writeFileSync(`${file}.new`, JSON.stringify(saved), { mode: 0o600 });
      renameSync(`${file}.new`, file);
    } catch (error) {
      throw diskError(error, file) ?? error;
    }
  }

  #saveQuietly(): void {
    try {
      this.save();
    } catch {
      // The state store is on the same disk, and reports its trouble.
    }
  }
}

/** A cookie that the site has set since replaces the one of that name in the rule's header. */
function joinCookies(written: string | undefined, stored: string): string {
  const nameOf = (pair: string): string => pair.split("=")[0] ?? "";
  const storedNames = stored.split("; ").map(nameOf);
  const kept = written?.split(/;\s*/).filter((pair) => pair && !storedNames.includes(nameOf(pair))) ?? [];
  return [...kept, stored].join("; ");
}
