import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import path from "node:path";
import type * as ToughCookie from "tough-cookie";
import { diskError } from "../../engine/errors.ts";
import { lazyPackage } from "../../engine/lazy.ts";
import { Cipher } from "../../engine/secrets/cipher.ts";
import type { Middleware } from "./exchange.ts";
import { escapeBytes } from "./headers.ts";

const toughCookie = lazyPackage<typeof ToughCookie>("tough-cookie");
const FORMAT_VERSION = 2;
const SAVE_INTERVAL_MS = 200;
/** Browsers keep no cookie for longer. */
const MAX_AGE_SECONDS = 400 * 86_400;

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
    const stored = this.#jar?.getCookieStringSync(forJar(url.href));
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
    const parsed = parseCookie(cookie);
    const stored = parsed && this.jar.setCookieSync(parsed, forJar(url), { ignoreError: true, http: !byScript });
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
      if (typeof jar === "object") for (const cookie of jar.cookies) cookie.path = escapedPath(cookie.path as string);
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

/** The jar decodes an address's path but not a cookie's. RFC 6265 §5.1.4 compares both as they are. */
function forJar(url: string): string {
  return url.includes("%") ? url.replaceAll("%", "%25") : url;
}

/** A path as an address spells it. Version 0.1.0 stored some decoded. */
export function escapedPath(path: string): string {
  return path.replace(/[^!-~]+/g, (run) => encodeURI(run));
}

function parseCookie(header: string): ToughCookie.Cookie | undefined {
  // The parser trims the byte A0 as a space, though it ends many a Chinese character, such as 你.
  const cookie = toughCookie().Cookie.parse(header.replaceAll("\xa0", "\uffff"), { loose: true });
  if (!cookie) return undefined;
  const restore = (text: string): string => text.replaceAll("\uffff", "\xa0");
  [cookie.key, cookie.value] = [restore(cookie.key), restore(cookie.value)];
  cookie.path &&= escapedPath(escapeBytes(restore(cookie.path)));
  // §5.2.2: the age counts from now. The jar would count it again from each use.
  if (typeof cookie.maxAge === "number" && cookie.maxAge > 0)
    [cookie.expires, cookie.maxAge] = [new Date(Date.now() + Math.min(cookie.maxAge, MAX_AGE_SECONDS) * 1000), null];
  return cookie;
}

/** A cookie that the site has set since replaces the one of that name in the rule's header. */
function joinCookies(written: string | undefined, stored: string): string {
  const nameOf = (pair: string): string => pair.split("=")[0] ?? "";
  const storedNames = stored.split("; ").map(nameOf);
  const kept = written?.split(/;\s*/).filter((pair) => pair && !storedNames.includes(nameOf(pair))) ?? [];
  return [...kept, stored].join("; ");
}
