import type { FastifyInstance, FastifyReply, FastifyRequest, FastifySchemaValidationError } from "fastify";
import * as z from "zod";
import { SluiceError, UsageError } from "../../engine/errors.ts";
import { ForbiddenError, UnauthorizedError } from "../../services/users/errors.ts";
import type { Caller } from "../../services/users/roles.ts";
import type { Authenticator } from "./authenticator.ts";
import { checkPath } from "./guards.ts";
import { requestSchemaOf, type Route } from "./route.ts";

declare module "fastify" {
  interface FastifyRequest {
    caller: Caller | undefined;
  }
}

const READMIT_EVERY_MS = 15_000;
const MOST_ISSUES_SHOWN = 5;

/** Serves one route: who may call it is settled before its body is read. */
export function mount(app: FastifyInstance, route: Route, auth: Authenticator, stopping: AbortSignal): void {
  /** A stream of events may outlast its caller's right to it. */
  function signalFor(request: FastifyRequest, reply: FastifyReply): AbortSignal {
    const controller = new AbortController();
    const abort = (): void => controller.abort();
    const readmit = (): void =>
      void auth.admit(request, route.access).catch((error: unknown) => {
        if (error instanceof UnauthorizedError || error instanceof ForbiddenError) reply.raw.destroy();
      });
    if (stopping.aborted || reply.raw.destroyed) return AbortSignal.abort();
    const timer = setInterval(readmit, READMIT_EVERY_MS);
    stopping.addEventListener("abort", abort);
    reply.raw.once("close", () => {
      clearInterval(timer);
      stopping.removeEventListener("abort", abort);
      abort();
    });
    return controller.signal;
  }

  app.route({
    method: route.method,
    url: route.path,
    schema: requestSchemaOf(route),
    schemaErrorFormatter,
    async onRequest(request) {
      request.caller = await auth.admit(request, route.access);
      checkPath(request);
      checkQueryNames(route, request);
    },
    preValidation(request, _reply, done) {
      if (request.body === undefined) request.body = {};
      done();
    },
    async handler(request, reply) {
      const result = await route.handle({
        params: request.params,
        query: request.query,
        body: request.body,
        caller: request.caller,
        signal: signalFor(request, reply),
        request,
        reply,
      });
      if (reply.sent) return reply;
      if (route.produces)
        return (reply.hasHeader("content-type") ? reply : reply.type(typeOf(route.produces))).send(result);
      if (!route.response) return reply.code(204).send();
      if (process.env.SLUICE_DEBUG) checkResponse(route.response, result);
      return reply.type(typeOf("application/json")).send(JSON.stringify(result));
    },
  });
}

function typeOf(mediaType: string): string {
  return /^text\/[^;]*$|(json|xml)$/.test(mediaType) ? `${mediaType}; charset=utf-8` : mediaType;
}

/** A mistyped filter must not look as if it had been applied. Feed readers and browsers add parameters of their own. */
function checkQueryNames({ path, query }: Route, request: FastifyRequest): void {
  if (!path.startsWith("/api/")) return;
  const known = query instanceof z.ZodObject ? Object.keys(query.shape) : [];
  const stray = Object.keys(request.query as object).find((name) => !known.includes(name));
  if (stray !== undefined)
    throw new UsageError(
      "bad-request",
      `query.${stray}: there is no such parameter; there are ${known.join(", ") || "none"}`,
    );
}

function schemaErrorFormatter(issues: FastifySchemaValidationError[], part: string): Error {
  const place = { params: "path", querystring: "query" }[part] ?? part;
  const described = issues
    .slice(0, MOST_ISSUES_SHOWN)
    .map(({ instancePath, message }) => `${place}${instancePath.replace(/\/$/, "").replaceAll("/", ".")}: ${message}`);
  return new UsageError("bad-request", described.join("; "));
}

/** Keeps `/openapi.json` honest in tests. */
function checkResponse(schema: z.ZodType, result: unknown): void {
  const { error } = schema.safeParse(result);
  if (error) throw new SluiceError("bad-response", `the answer breaks its own schema: ${z.prettifyError(error)}`);
}
