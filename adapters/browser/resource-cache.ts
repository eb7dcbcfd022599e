import type { Reply } from "../http/exchange.ts";

const MAX_BYTES = 32 * 1024 * 1024;
const MAX_ENTRIES = 1000;
/** For a file that has a validator but states no age, as static files mostly do. */
const ASSUMED_FRESH_MS = 10 * 60_000;

/** Scripts and style sheets, which the pages of a site share. Tabs have no cache of their own. */
export class ResourceCache {
  readonly #entries = new Map<string, { reply: Reply; staleAt: number }>();
  #bytes = 0;

  async get(url: string, load: () => Promise<Reply>): Promise<Reply> {
    const known = this.#entries.get(url);
    if (known && known.staleAt > Date.now()) return known.reply;
    const reply = await load();
    const freshMs = freshnessOf(reply);
    this.#drop(url);
    if (freshMs === 0) return reply;
    this.#entries.set(url, { reply, staleAt: Date.now() + freshMs });
    this.#bytes += reply.bytes.length;
    for (const oldest of this.#entries.keys()) {
      if (this.#bytes <= MAX_BYTES && this.#entries.size <= MAX_ENTRIES) break;
      this.#drop(oldest);
    }
    return reply;
  }

  #drop(url: string): void {
    this.#bytes -= this.#entries.get(url)?.reply.bytes.length ?? 0;
    this.#entries.delete(url);
  }
}

/** RFC 9111 §4.2, on the cautious side. */
function freshnessOf({ status, headers }: Reply): number {
  const control = headers["cache-control"] ?? "";
  const isPersonal = headers["set-cookie"] !== undefined || /cookie|referer|\*/i.test(headers.vary ?? "");
  if (status !== 200 || isPersonal || /no-store|no-cache/i.test(control)) return 0;
  const maxAge = /max-age=(\d+)/i.exec(control)?.[1];
  if (maxAge !== undefined) return Number(maxAge) * 1000;
  return headers["last-modified"] && !headers.expires ? ASSUMED_FRESH_MS : 0;
}
