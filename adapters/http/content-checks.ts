import { memoize } from "../../engine/lazy.ts";
import { decodeText } from "../../engine/web/charset.ts";
import { compileRegex } from "../../rdf/regex.ts";
import { type Exchange, isSuccess, type Middleware, type Reply, TransientError } from "./exchange.ts";

const regexOf = memoize((pattern) => compileRegex(pattern));

export function textOf(reply: Reply, { charset }: Pick<Exchange, "charset">): string {
  return decodeText(reply.bytes, reply.headers["content-type"], charset);
}

/** Turns a block page, and a page without the expected text, into a failure that is tried again. */
export function withContentChecks(blocked: string[]): Middleware {
  return async (exchange, next) => {
    const reply = await next(exchange);
    const { purpose, expect } = exchange;
    if (purpose !== "page" || (blocked.length === 0 && expect === undefined)) return reply;
    const text = textOf(reply, exchange);
    const mark = blocked.find((candidate) => text.includes(candidate));
    if (mark !== undefined)
      throw new TransientError(
        "blocked",
        `the site blocked the request: the page has "${mark}" (<http blocked>); try a longer delay`,
      );
    if (expect !== undefined && isSuccess(reply) && !regexOf(expect).test(text))
      throw new TransientError("unexpected", `the response has no match for <request expect="${expect}">`);
    return reply;
  };
}
