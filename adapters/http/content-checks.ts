import { TransientError } from "../../engine/errors.ts";
import { memoize } from "../../engine/lazy.ts";
import { decodeText } from "../../engine/web/charset.ts";
import { compileRegex } from "../../rdf/regex.ts";
import { type Exchange, isSuccess, LoggedOutError, type Middleware, type Refusals, type Reply } from "./exchange.ts";

const regexOf = memoize((pattern) => compileRegex(pattern));

export function textOf(reply: Reply, charset?: string): string {
  return decodeText(reply.bytes, reply.headers["content-type"], reply.charset ?? charset);
}

/** A login form often has a captcha, so being logged out is looked for first. */
export function throwIfRefused(text: string, { blocked, loggedOut }: Refusals): void {
  if (loggedOut !== undefined && text.includes(loggedOut))
    throw new LoggedOutError(`the page has "${loggedOut}" (<login loggedout>)`);
  const found = blocked.find((candidate) => text.includes(candidate));
  if (found !== undefined)
    throw new TransientError(
      "blocked",
      `the site blocked the request: the page has "${found}" (<http blocked>); try a longer delay`,
    );
}

/** Whether `withContentChecks` will let a page pass. `read` is called only if there is something to look for. */
export function passesChecks({ mayHold, expect, charset }: Exchange, read: () => Reply): boolean {
  const texts = [...(mayHold?.blocked ?? []), ...(mayHold?.loggedOut === undefined ? [] : [mayHold.loggedOut])];
  if (texts.length === 0 && expect === undefined) return true;
  const text = textOf(read(), charset);
  return !texts.some((each) => text.includes(each)) && (expect === undefined || regexOf(expect).test(text));
}

/** Fails a page with such a text, also one that would redirect from there, and a page without the expected text. */
export function withContentChecks(refusals: Refusals): Middleware {
  const hasRefusals = refusals.blocked.length > 0 || refusals.loggedOut !== undefined;
  return async (exchange, next) => {
    const { charset, expect } = exchange;
    const inspect = (hop: Reply): void => {
      const isShown = hop.status < 300 || hop.status >= 400;
      if (isShown && !hop.savedAt && !hop.held) throwIfRefused(textOf(hop, charset), refusals);
    };
    const reply = await next(hasRefusals ? { ...exchange, inspect } : exchange);
    if (expect !== undefined && isSuccess(reply) && !reply.held && !regexOf(expect).test(textOf(reply, charset)))
      throw new TransientError("unexpected", `the response has no match for <request expect="${expect}">`);
    return reply;
  };
}
