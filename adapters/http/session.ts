import { type Exchange, LoggedOutError, type Middleware, type Reply, type Send } from "./exchange.ts";

/** After this many logins in a row that got no page served, the next must wait: sites lock accounts for less. */
const MAX_FUTILE_LOGINS = 2;
const FUTILE_PAUSE_MS = 60_000;

/**
 * Logs in again when a page is logged out, once for all the requests that found it so. The request that noticed is
 * then sent first and alone. If it is refused even so, no login will help it, and it fails.
 * `logIn` gives true if it took up another process's session instead, which may itself have expired by now.
 */
export function withSession(logIn: () => Promise<boolean>, trustedOrigins: string[]): Middleware {
  const inFlight = new Map<Promise<Reply>, string>();
  /** The latest renewal. Requests wait for it, and compare it to see whether there has been one since they left. */
  let session: Promise<unknown> = Promise.resolve();
  let futileLogins = 0;
  let lastLoginAt = 0;

  const send = async (exchange: Exchange, next: Send): Promise<Reply> => {
    const pending = next(exchange);
    inFlight.set(pending, exchange.url.origin);
    const reply = await pending.finally(() => inFlight.delete(pending));
    futileLogins = 0;
    return reply;
  };

  const renew = async (ownOrigin: string): Promise<boolean> => {
    // A late answer to the old session could overwrite the cookie of the new one.
    const late = [...inFlight].filter(([, origin]) => origin === ownOrigin || trustedOrigins.includes(origin));
    await Promise.allSettled(late.map(([pending]) => pending));
    futileLogins++;
    lastLoginAt = performance.now();
    return logIn();
  };

  return async (exchange, next) => {
    for (;;) {
      const used = session;
      await used;
      if (session !== used) continue;
      try {
        return await send(exchange, next);
      } catch (error) {
        if (!(error instanceof LoggedOutError)) throw error;
        if (session !== used) continue;
        if (futileLogins >= MAX_FUTILE_LOGINS && performance.now() - lastLoginAt < FUTILE_PAUSE_MS) throw error;
      }
      let renewed: Promise<boolean> | undefined;
      const sendRenewed = async (): Promise<Reply> => {
        const isSecondHand = await (renewed = renew(exchange.url.origin));
        return send(exchange, next).catch((error: unknown) => {
          if (isSecondHand && error instanceof LoggedOutError) return sendRenewed();
          throw error;
        });
      };
      const reply = sendRenewed();
      // The others share a failure of the login, but not of this page.
      session = reply.catch(() => renewed);
      session.catch(() => undefined);
      return reply;
    }
  };
}
