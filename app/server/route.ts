import type { FastifyReply, FastifyRequest, FastifySchema } from "fastify";
import type * as z from "zod";
import type { Caller, Role } from "../../services/users/roles.ts";

/** The least that a caller must be. `search` is a reader, or anyone once search is made public. */
export type Access = Role | "search" | "anyone";

export interface Call<Params, Query, Body, Who> {
  params: Params;
  query: Query;
  body: Body;
  caller: Who;
  /** Aborted when the client leaves or the server stops. */
  signal: AbortSignal;
  request: FastifyRequest;
  reply: FastifyReply;
}

/** One operation of the HTTP API. Its schemas check each request, and describe it in `/openapi.json`. */
export interface Route<Params = unknown, Query = unknown, Body = unknown, Result = unknown, Least = Access> {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** From the root, with `:name` for each of `params`. */
  path: string;
  summary: string;
  access: Least;
  params?: z.ZodType<Params>;
  query?: z.ZodType<Query>;
  body?: z.ZodType<Body>;
  /** The JSON that `handle` gives. Without it or `produces`, the answer is 204. */
  response?: z.ZodType<Result>;
  /** The media type of an answer that is not JSON. `handle` then gives a string or a stream, and may set headers. */
  produces?: string;
  /** Throw a UsageError for 400, a NotFoundError for 404, a ConflictError for 409 and a RuleError for 422. */
  handle(call: Call<Params, Query, Body, Least extends Role ? Caller : Caller | undefined>): NoInfer<Answer<Result>>;
}

type Answer<Result> = Result | Promise<Result>;

/** Lets the schemas type the handler. */
export function route<Params, Query, Body, Result, Least extends Access>(
  definition: Route<Params, Query, Body, Result, Least>,
): Route {
  return definition;
}

/** Fastify warns of a schema that is named and undefined. */
export function requestSchemaOf({ params, query, body }: Route): FastifySchema {
  return { ...(params && { params }), ...(query && { querystring: query }), ...(body && { body }) };
}
