import * as z from "zod";
import { version } from "../../engine/package.ts";
import { ERROR_BODY } from "./errors.ts";
import type { Access, Route } from "./route.ts";

type Schema = z.core.JSONSchema.JSONSchema;
type Side = "input" | "output";

const WHO: Record<Access, string> = {
  anyone: "Needs no login.",
  search: "Needs the role reader, or no login if search is public.",
  reader: "Needs the role reader.",
  editor: "Needs the role editor.",
  admin: "Needs the role admin.",
};

/** Describes routes, given under their headings, as OpenAPI 3.1. */
export function describeApi(groups: Record<string, Route[]>): Record<string, unknown> {
  const schemas: Record<string, Schema> = {};

  /** JSON Schema refers to its own root and `$defs`, which in a larger document must become components. */
  function convert(type: z.ZodType, io: Side, name: string): Schema {
    const text = JSON.stringify(z.toJSONSchema(type, { io, unrepresentable: "any" }));
    const { $defs = {}, ...schema } = JSON.parse(
      text.replace(/"\$ref":"#(?:\/\$defs\/([^"]+))?"/g, (_, id?: string) => `"$ref":"${referenceTo(name, id)}"`),
    ) as Schema;
    delete schema.$schema;
    for (const [id, definition] of Object.entries($defs)) schemas[componentName(name, id)] = definition;
    if (text.includes('"$ref":"#"')) schemas[name] = schema;
    return schema;
  }

  function parametersOf(route: Route, id: string): unknown[] {
    const inPath = route.params && convert(route.params, "input", `${id}Path`).properties;
    const query = route.query && convert(route.query, "input", `${id}Query`);
    return [
      ...Array.from(templateOf(route).matchAll(/\{(\w+)\}/g), ([, name = ""]) => ({
        name,
        in: "path",
        required: true,
        schema: inPath?.[name] ?? { type: "string" },
      })),
      ...Object.entries(query?.properties ?? {}).map(([name, schema]) => ({
        name,
        in: "query",
        required: query?.required?.includes(name) ?? false,
        schema,
      })),
    ];
  }

  function operationOf(route: Route, tag: string): unknown {
    const { summary, access, body, response, produces } = route;
    const id = operationIdOf(route);
    const json = (type: z.ZodType, io: Side, name: string): unknown => ({
      "application/json": { schema: convert(type, io, id + name) },
    });
    const content = produces ? { [produces]: {} } : response && json(response, "output", "Response");
    return {
      operationId: id,
      tags: [tag],
      summary,
      description: WHO[access],
      "x-access": access,
      security: access === "anyone" ? [] : [{ token: [] }, ...(access === "search" ? [{}] : [])],
      parameters: parametersOf(route, id),
      requestBody: body && {
        required: !body.safeParse({}).success && !body.safeParse(undefined).success,
        content: json(body, "input", "Body"),
      },
      responses: {
        [content ? 200 : 204]: { description: "Done", content },
        default: { $ref: "#/components/responses/Error" },
      },
    };
  }

  const paths: Record<string, Record<string, unknown>> = {};
  for (const [tag, routes] of Object.entries(groups))
    for (const route of routes) (paths[templateOf(route)] ??= {})[route.method.toLowerCase()] = operationOf(route, tag);
  const errorContent = { "application/json": { schema: convert(ERROR_BODY, "output", "Error") } };
  return {
    openapi: "3.1.0",
    info: { title: "Sluicebox", version },
    tags: Object.keys(groups).map((name) => ({ name })),
    paths,
    components: {
      schemas,
      responses: { Error: { description: "Refused, or failed", content: errorContent } },
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
    },
  };
}

function templateOf({ path }: Route): string {
  return path.replace(/:(\w+)/g, "{$1}").replace(/\*$/, "{path}");
}

/** `GET /api/users/:name` is `getUsersByName`. */
function operationIdOf({ method, path }: Route): string {
  const words = path
    .replace(/^\/api\//, "")
    .replaceAll(":", "by-")
    .match(/[a-z\d]+/gi) ?? ["root"];
  return method.toLowerCase() + words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("");
}

function componentName(owner: string, id?: string): string {
  return id === undefined ? owner : `${owner}.${id.replace(/[^\w.-]/g, "_")}`;
}

function referenceTo(owner: string, id?: string): string {
  return `#/components/schemas/${componentName(owner, id)}`;
}
