import { memoize } from "../../engine/lazy.ts";
import { decodeText } from "../../engine/web/charset.ts";
import { compileRegex } from "../../rdf/regex.ts";
import { isSuccess, LoggedOutError, type Middleware, type Reply, TransientError } from "./exchange.ts";

/** The texts by which a site turns a request away. */
export interface Marks {
  blocked: string[];
  loggedOut: string | undefined;
}

const regexOf = memoize((pattern) => compileRegex(pattern));

export function textOf(reply: Reply, charset?: string): string {
  return decodeText(reply.bytes, reply.headers["content-type"], reply.charset ?? charset);
}

/** A login form often has a captcha, so being logged out is looked for first. */
export function refuseIfMarked(text: string, { blocked, loggedOut }: Marks): void {
  if (loggedOut !== undefined && text.includes(loggedOut)) throw new LoggedOutError(loggedOut);
  const mark = blocked.find((candidate) => text.includes(candidate));
  if (mark !== undefined)
    throw new TransientError(
      "blocked",
      `the site blocked the request: the page has "${mark}" (<http blocked>); try a longer delay`,
    );
}

/** Refuses a marked page, also one that would redirect from there, and a page without the expected text. */
export function withContentChecks(marks: Marks): Middleware {
  const hasMarks = marks.blocked.length > 0 || marks.loggedOut !== undefined;
  return async (exchange, next) => {
    const { charset, expect } = exchange;
    const inspect = (hop: Reply): void => {
      const isShown = hop.status < 300 || hop.status >= 400;
      if (isShown && !hop.savedAt) refuseIfMarked(textOf(hop, charset), marks);
    };
    const reply = await next(hasMarks ? { ...exchange, inspect } : exchange);
    if (expect !== undefined && isSuccess(reply) && !regexOf(expect).test(textOf(reply, charset)))
      throw new TransientError("unexpected", `the response has no match for <request expect="${expect}">`);
    return reply;
  };
}
