import swagger from "@fastify/swagger";
import Fastify from "fastify";
import {
  jsonSchemaTransform,
  jsonSchemaTransformObject,
  serializerCompiler,
  validatorCompiler,
} from "fastify-type-provider-zod";
import * as z from "zod";
import { version } from "../../engine/package.ts";
import { ERROR_BODY } from "./errors.ts";
import { type Access, requestSchemaOf, type Route } from "./route.ts";

const WHO: Record<Access, string> = {
  anyone: "Needs no login.",
  search: "Needs the role reader, or no login if search is public.",
  reader: "Needs the role reader.",
  editor: "Needs the role editor.",
  admin: "Needs the role admin.",
};

/**
 * Describes routes, given under their headings, as OpenAPI 3.1. It uses a Fastify of its own, so that a server does not
 * load the plug-in until someone asks.
 */
export async function describeApi(groups: Record<string, Route[]>): Promise<Record<string, unknown>> {
  const app = Fastify().setValidatorCompiler(validatorCompiler).setSerializerCompiler(serializerCompiler);
  await app.register(swagger, {
    openapi: {
      openapi: "3.1.0",
      info: { title: "Sluicebox", version },
      tags: Object.keys(groups).map((name) => ({ name })),
      components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
    },
    convertConstToEnum: false,
    transform: jsonSchemaTransform,
    transformObject: jsonSchemaTransformObject,
  });
  for (const [tag, routes] of Object.entries(groups))
    for (const route of routes)
      app.route({ method: route.method, url: route.path, schema: operationOf(route, tag), handler: () => undefined });
  await app.ready();
  return { ...app.swagger() };
}

function operationOf(route: Route, tag: string): object {
  const { summary, access, produces, response = produces && z.unknown() } = route;
  return {
    ...requestSchemaOf(route),
    operationId: operationIdOf(route),
    tags: [tag],
    summary,
    description: WHO[access],
    "x-access": access,
    security: access === "anyone" ? [] : [{ token: [] }, ...(access === "search" ? [{}] : [])],
    response: {
      ...(response
        ? { 200: { description: "Done", content: { [produces ?? "application/json"]: { schema: response } } } }
        : { 204: z.undefined().describe("Done") }),
      default: { description: "Refused, or failed", content: { "application/json": { schema: ERROR_BODY } } },
    },
  };
}

/** `GET /api/users/:name` is `getUsersByName`. */
function operationIdOf({ method, path }: Route): string {
  const words = path
    .replace(/^\/api\//, "")
    .replaceAll(":", "by-")
    .match(/[a-z\d]+/gi) ?? ["root"];
  return method.toLowerCase() + words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("");
}
