import { isUtf8 } from "node:buffer";
import { isIP } from "node:net";
import cookie from "@fastify/cookie";
import Fastify, { type FastifyInstance, type FastifyReply, type FastifyRequest } from "fastify";
import { validatorCompiler } from "fastify-type-provider-zod";
import ipaddr from "ipaddr.js";
import type { Logger } from "pino";
import { Histogram, type Registry } from "prom-client";
import * as z from "zod";
import { messageOf, NotFoundError, UsageError } from "../../engine/errors.ts";
import { languageAccepted } from "../../messages/preferred-language.ts";
import { translatorInto } from "../../messages/translate.ts";
import { TooManyAttemptsError } from "../../services/users/errors.ts";
import { answerTo, translated } from "./errors.ts";
import { type Addresses, SAFE_HEADERS } from "./guards.ts";
import { describeIssue } from "./plain-issues.ts";

const BODY_LIMIT_BYTES = 10 * 1024 * 1024;

export interface HttpOptions {
  log: Logger;
  metrics: Registry;
  addresses: Addresses;
  /** The addresses of proxies whose X-Forwarded-For is believed. */
  trustProxy?: string;
}

/** A Fastify with all that holds for every request, and no routes yet. */
export async function createHttp({ log, metrics, addresses, trustProxy }: HttpOptions): Promise<FastifyInstance> {
  async function sendError(thrown: unknown, request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const translate = await translatorInto(languageAccepted(request.headers["accept-language"]));
    const { status, error } = answerTo(thrown);
    if (status >= 500 && !reply.raw.destroyed)
      log.error({ err: thrown, route: request.routeOptions.url }, error.message);
    if (status === 401) reply.header("www-authenticate", 'Bearer realm="Sluicebox"');
    if (thrown instanceof TooManyAttemptsError) reply.header("retry-after", thrown.waitSeconds);
    for (const name of ["content-disposition", "content-encoding", "content-length", "etag"]) reply.removeHeader(name);
    await reply
      .code(status)
      .headers(SAFE_HEADERS)
      .type("application/json; charset=utf-8")
      .send({ error: translated(error, translate) });
  }

  const app = Fastify({
    bodyLimit: BODY_LIMIT_BYTES,
    requestTimeout: 120_000,
    routerOptions: { maxParamLength: 8192 },
    trustProxy: trustProxy === undefined ? false : rangesIn(trustProxy),
    return503OnClosing: false,
    frameworkErrors: (error, request, reply) => void sendError(error, request, reply),
  });
  app.decorateRequest("caller", undefined);
  z.config({ customError: describeIssue });
  app.setValidatorCompiler(validatorCompiler);
  app.setErrorHandler(sendError);
  app.setNotFoundHandler(({ method }) => {
    throw new NotFoundError(
      "unknown-route",
      `there is no ${method} route at this path; /openapi.json lists the routes`,
    );
  });
  acceptOnlyJson(app);
  await app.register(cookie);

  app.addHook("onRequest", async (request, reply) => {
    // On the raw response, so that a route which writes its own head has them too.
    for (const [name, value] of Object.entries(SAFE_HEADERS)) reply.raw.setHeader(name, value);
    // A load balancer probes under any name, and learns nothing.
    if (request.routeOptions.url !== "/healthz") addresses.checkHost(request);
    addresses.checkSameOrigin(request);
    return Promise.resolve();
  });
  observe(app, log, metrics);
  return app;
}

function rangesIn(text: string): string[] {
  const ranges = text.split(",").map((range) => range.trim());
  // ipaddr.js alone would also take "10" for an address. A range of every address would let anyone claim any.
  const isRange = (range: string): boolean =>
    isIP(range.replace(/\/[1-9]\d*$/, "")) !== 0 && (ipaddr.isValid(range) || ipaddr.isValidCIDR(range));
  if (ranges.every(isRange)) return ranges;
  throw new UsageError("trust-proxy", "--trust-proxy takes IP addresses or ranges, such as 127.0.0.1,10.0.0.0/8");
}

/** No form can send JSON, which is a second guard against other sites' pages. */
function acceptOnlyJson(app: FastifyInstance): void {
  const parse = app.getDefaultJsonParser("error", "error");
  app.removeAllContentTypeParsers();
  app.addContentTypeParser<Buffer>("application/json", { parseAs: "buffer" }, (request, bytes, done) => {
    if (!isUtf8(bytes)) return done(new UsageError("bad-json", "the body is not UTF-8; save or send it as UTF-8"));
    const text = bytes.toString().trim();
    if (text === "") return done(null, undefined);
    void parse(request, text, (error, body) => done(error && new UsageError("bad-json", mistakeIn(text)), body));
  });
}

function mistakeIn(json: string): string {
  try {
    JSON.parse(json);
    return "the body may not have a key __proto__ or constructor.prototype";
  } catch (error) {
    return `the body is not valid JSON: ${messageOf(error)}`;
  }
}

/** Requests are known by their route's pattern, since a path or a query may hold a secret or a private search. */
function observe(app: FastifyInstance, log: Logger, metrics: Registry): void {
  const durations = new Histogram({
    name: "sluice_http_request_duration_seconds",
    help: "How long requests took",
    labelNames: ["method", "route", "status"],
    buckets: [0.005, 0.025, 0.05, 0.1, 0.5, 2.5, 10],
    registers: [metrics],
  });
  app.addHook("onResponse", ({ method, routeOptions, caller, ip }, { statusCode: status, elapsedTime }, done) => {
    const labels = { method, route: routeOptions.url ?? "none", status };
    durations.observe(labels, elapsedTime / 1000);
    const isRoutine = (method === "GET" || method === "HEAD") && (status < 400 || status === 404);
    log[isRoutine ? "debug" : "info"]({ ...labels, ms: Math.round(elapsedTime), user: caller?.name, ip }, "request");
    done();
  });
}
