import type { Look } from "../probe.ts";

type Method = (this: unknown, ...args: unknown[]) => unknown;

/** Has `around` make each call of a method. A proxy keeps the method's name and its native look. */
function wrap(owner: object, name: string, around: (call: Method, self: unknown, args: unknown[]) => unknown): void {
  Reflect.set(owner, name, new Proxy(Reflect.get(owner, name) as Method, { apply: around }));
}

/** The page's own timer, for waits that are no activity of the page. */
export const plainTimeout = window.setTimeout.bind(window);

const plainClear = window.clearTimeout.bind(window);

/** Knows what a page has under way: its requests, and the timers that may yet add to it. */
export class Activity {
  /** Whether the page has opened a store that it cannot be made to empty at once. */
  hasDatabase = false;
  /** The delay of each timer that is still to fire. */
  readonly #timers = new Map<unknown, number>();
  /** The delays of the timers that ran before the action. A clock or a poll always has one of its own pending. */
  #background = new Set<number>();
  #requests = new Set<unknown>();

  constructor() {
    wrap(window, "setTimeout", (call, self, [work, delay, ...rest]) => {
      if (typeof work !== "function") return call.call(self, work, delay, ...rest);
      const fire = (...args: unknown[]): void => {
        this.#timers.delete(id);
        (work as Method).apply(window, args);
      };
      const id = call.call(self, fire, delay, ...rest);
      this.#timers.set(id, Number(delay) || 0);
      return id;
    });
    for (const name of ["clearTimeout", "clearInterval"])
      wrap(window, name, (call, self, args) => (this.#timers.delete(args[0]), call.apply(self, args)));

    const awaited = (call: Method, self: unknown, args: unknown[]): unknown => {
      const answer = call.apply(self, args) as Promise<unknown>;
      this.#requests.add(answer);
      return answer.finally(() => this.#requests.delete(answer));
    };
    // Only a page that is served over HTTPS has caches.
    for (const store of [window.indexedDB, window.CacheStorage?.prototype].filter(Boolean))
      wrap(store, "open", (call, self, args) => ((this.hasDatabase = true), call.apply(self, args)));
    wrap(window, "fetch", awaited);
    for (const name of ["json", "text", "arrayBuffer"]) wrap(Response.prototype, name, awaited);
    wrap(XMLHttpRequest.prototype, "send", (call, self, args) => {
      const request = self as XMLHttpRequest;
      call.apply(request, args);
      if (request.readyState === XMLHttpRequest.DONE) return;
      this.#requests.add(request);
      request.addEventListener("loadend", () => this.#requests.delete(request), { once: true });
    });
  }

  get pending(): Pick<Look, "requests" | "timerMs"> {
    const delays = [...new Set(this.#timers.values())].filter((delay) => !this.#background.has(delay));
    return { requests: this.#requests.size, timerMs: delays.length > 0 ? Math.min(...delays) : null };
  }

  /** Timers and frames are numbered from 1, intervals among them. */
  end(): void {
    for (let id = plainTimeout(() => undefined); id > 0; id--) plainClear(id);
    for (let id = requestAnimationFrame(() => undefined); id > 0; id--) cancelAnimationFrame(id);
  }

  begin(): void {
    this.#background = new Set(this.#timers.values());
    this.#requests = new Set();
  }
}
