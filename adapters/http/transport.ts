import { codeOf, PageError, TransientError } from "../../engine/errors.ts";
import { formatDuration } from "../../engine/time.ts";
import type { HttpPlan } from "../../rdf/plan.ts";
import { guardLookup, isNamedInRule, isPlainlyPrivate, refusal } from "./address-guard.ts";
import { readReply } from "./body.ts";
import { type Exchange, type Reply } from "./exchange.ts";
import { proxyChooser } from "./proxy.ts";
import type { ProxyPool } from "./proxy-pool.ts";
import type { Call } from "./wire/call.ts";
import { explain, originalError, ProxyError, WRONG_PASSWORD } from "./wire/network-errors.ts";
import type { Route } from "./wire/route.ts";

export type TransportSettings = Pick<HttpPlan, "allowedHosts" | "timeoutMs" | "maxBytes" | "proxies">;

/** RFC 9110 §9.2.2 */
const IDEMPOTENT = /^(GET|HEAD|PUT|DELETE)$/;
const MAX_RESENDS = 8;
const MAX_CERTIFICATE_BYTES = 64 * 1024;

/**
 * Sends one request over the network, to an address that the guard permits, and reads the whole reply in time. It keeps
 * only connections, so each thread can have one of its own: pace, cookies and logins belong to the chain above it.
 */
export class Transport {
  readonly #routes = new Map<URL | "named" | "guarded", Route>();
  /** For each request under way, what breaks it off. */
  readonly #stops = new Set<(reason: Error) => void>();
  readonly #poolFor: (url: URL) => ProxyPool | undefined;

  constructor(
    private readonly settings: TransportSettings,
    private readonly signal: AbortSignal,
    /** The time that the thread has spent on other work so far, which does not count against a server. */
    private readonly busyMs: () => number = () => 0,
  ) {
    this.#poolFor = proxyChooser(settings.proxies, process.env);
    signal.addEventListener("abort", () => this.close(), { once: true });
  }

  readonly send = async (exchange: Exchange): Promise<Reply> => {
    const { url } = exchange;
    const isNamed = isNamedInRule(url, this.settings.allowedHosts);
    if (!isNamed && isPlainlyPrivate(url)) throw refusal(url);
    const pool = this.#poolFor(url);
    const tried: URL[] = [];
    for (let proxy = pool?.next(); ;) {
      const way = proxy ?? (isNamed ? "named" : "guarded");
      try {
        const reply = await this.#sendBy(this.#routes.get(way) ?? (await this.#openRoute(way)), exchange);
        if (proxy && asksForProxyLogin(reply)) throw new ProxyError(WRONG_PASSWORD);
        // A proxy that has lost its own way out answers for the site.
        if (proxy) pool?.note(proxy, reply.status >= 500 ? "doubtful" : "worked");
        return reply;
      } catch (error) {
        this.signal.throwIfAborted();
        exchange.signal?.throwIfAborted();
        const failure = explain(error, url, proxy);
        if (!proxy || !pool) throw failure;
        if (!(error instanceof ProxyError)) {
          if (failure instanceof TransientError) pool.note(proxy, "doubtful");
          throw failure;
        }
        // The site has seen nothing, so another proxy may take the request without spending a retry.
        pool.note(proxy, "failed");
        tried.push(proxy);
        proxy = pool.next(tried);
        if (!proxy) throw failure;
      }
    }
  };

  close(): void {
    for (const stop of this.#stops) stop(new PageError("stopped", "stopped"));
    for (const route of this.#routes.values()) route.close();
    this.#routes.clear();
  }

  /** A thread whose requests others send need not load got. */
  async #openRoute(way: URL | "named" | "guarded"): Promise<Route> {
    const { Route } = await import("./wire/route.ts");
    let route = this.#routes.get(way);
    if (route) return route;
    route = new Route({
      proxy: way instanceof URL ? way : undefined,
      lookup: way === "guarded" ? guardLookup() : undefined,
      timeoutMs: this.settings.timeoutMs,
      fetchIssuer: async (url) =>
        (await this.send({ method: "GET", url, headers: {}, purpose: "resource", maxBytes: MAX_CERTIFICATE_BYTES }))
          .bytes,
    });
    this.#routes.set(way, route);
    return route;
  }

  async #sendBy(route: Route, exchange: Exchange, resends = 0): Promise<Reply> {
    const { timeoutMs, maxBytes } = this.settings;
    this.signal.throwIfAborted();
    let call: Call | undefined;
    let stopConnecting: ((reason: unknown) => void) | undefined;
    const stop = (reason: Error): void => void (call ? call.destroy(reason) : stopConnecting?.(reason));
    let busyBefore = this.busyMs();
    const late = (): void => {
      const owedMs = this.busyMs() - busyBefore;
      busyBefore += owedMs;
      if (owedMs > timeoutMs / 10) deadline = setTimeout(late, owedMs);
      else
        stop(
          new TransientError("timeout", `no whole response within ${formatDuration(timeoutMs)}; see <http timeout>`),
        );
    };
    let deadline = setTimeout(late, timeoutMs);
    const cancel = (): void => stop(new Error("cancelled"));
    exchange.signal?.addEventListener("abort", cancel);
    this.#stops.add(stop);
    try {
      const ready = route.senderFor(exchange);
      const sender =
        ready instanceof Promise
          ? await Promise.race([ready, new Promise<never>((_, reject) => (stopConnecting = reject))])
          : ready;
      call = sender(exchange);
      return await readReply(call, exchange, exchange.maxBytes ?? maxBytes);
    } catch (thrown) {
      const error = originalError(thrown);
      call?.destroy();
      if (!call || resends >= MAX_RESENDS || !isSafeToResend(call, exchange.method, codeOf(error))) throw error;
    } finally {
      clearTimeout(deadline);
      exchange.signal?.removeEventListener("abort", cancel);
      this.#stops.delete(stop);
    }
    return this.#sendBy(route, exchange, resends + 1);
  }
}

/** Tinyproxy answers a wrong password with 401, as if it were the site. */
function asksForProxyLogin({ status, headers }: Reply): boolean {
  return status === 407 || (status === 401 && /realm="Tinyproxy"/.test(headers["www-authenticate"] ?? ""));
}

/**
 * A server may close an idle connection just as it is used again, which says nothing about the page. But it may have
 * acted on the request first, so a POST is repeated only if the server says that it has not.
 */
function isSafeToResend({ response, reusedSocket }: Call, method: string, code: string): boolean {
  if (response) return false;
  return (
    code === "EREFUSEDSTREAM" || (reusedSocket === true && IDEMPOTENT.test(method) && /^(ECONNRESET|EPIPE)$/.test(code))
  );
}
