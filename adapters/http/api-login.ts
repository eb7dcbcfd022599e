import type * as JsonP3 from "json-p3";
import type { PageRequest } from "../../engine/contracts/fetcher.ts";
import { PageError } from "../../engine/errors.ts";
import { lazyPackage } from "../../engine/lazy.ts";
import { addBody } from "../../engine/schedule/requests.ts";
import type { Secrets } from "../../engine/secrets/secrets.ts";
import { expand } from "../../engine/templates.ts";
import type { Clock } from "../../engine/time.ts";
import type { LoginPlan, NamedTemplate } from "../../rdf/plan.ts";
import { LOGIN_TOKEN } from "../../rdf/secrets/secret.ts";
import { textOf } from "./content-checks.ts";
import { LoggedOutError, type Middleware, type Reply } from "./exchange.ts";
import { headerValue } from "./headers.ts";

const jsonP3 = lazyPackage<typeof JsonP3>("json-p3");

/** A login without a form: its body or its fields go straight to its address. */
export function apiLoginRequest({ url, fields, api }: LoginPlan, clock: Clock): PageRequest {
  const pairs = (list: NamedTemplate[] = []): [string, string][] =>
    list.map(({ name, value }) => [name, expand(value, { clock })]);
  const headers = { accept: "application/json, */*;q=0.8", ...Object.fromEntries(pairs(api?.headers)) };
  const request: PageRequest = { method: api?.method ?? "POST", url, headers };
  if (fields.length > 0) request.fields = pairs(fields);
  if (api?.body) addBody(request, api.body, { clock });
  return request;
}

/** The token in a login's answer. The answer is never quoted, since it may have the token elsewhere. */
export function tokenIn(reply: Reply, path: string): string {
  let answer: JsonP3.JSONValue;
  try {
    answer = JSON.parse(textOf(reply)) as JsonP3.JSONValue;
  } catch {
    throw new PageError("login", "its answer is not JSON, so it has no token; see <login url>");
  }
  const [token] = jsonP3().jsonpath.query(path, answer).values();
  if ((typeof token === "string" && token.trim()) || typeof token === "number") return String(token).trim();
  const names = typeof answer === "object" && answer ? Object.keys(answer).slice(0, 12).join(", ") : "";
  throw new PageError("login", `its answer has no token at ${path} (<login token>)${names && `; it has: ${names}`}`);
}

/** Adds the login's token to the requests of the origins that may have it, and takes their 401 for its end. */
export function withApiLogin({ api }: LoginPlan, secrets: Secrets): Middleware {
  const [marked] = secrets.all.filter(({ name }) => name === LOGIN_TOKEN);
  return async (exchange, next) => {
    const { url, purpose, headers } = exchange;
    if (purpose === "login" || purpose === "robots" || !marked || !secrets.mayGoTo(marked, url)) return next(exchange);
    const token = secrets.valueOf(LOGIN_TOKEN);
    const value = token && (api?.tokenHeader || /^Bearer /i.test(token) ? token : `Bearer ${token}`);
    const reply = await next(
      value ? { ...exchange, headers: { [marked.label]: headerValue(value), ...headers } } : exchange,
    );
    if (reply.status === 401 && purpose !== "resource") throw new LoggedOutError("the site answers HTTP 401");
    return reply;
  };
}
