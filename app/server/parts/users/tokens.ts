import { z } from "zod";
import type { Credentials } from "../../../../services/users/credentials.ts";
import { ownerFilter } from "../../../../services/users/roles.ts";
import { type Route, route } from "../../route.ts";
import { ROLE, TOKEN } from "./schemas.ts";

export function tokenRoutes(credentials: Credentials): Route[] {
  return [
    route({
      method: "GET",
      path: "/api/tokens",
      summary: "List your tokens; an admin sees everyone's",
      access: "reader",
      response: z.object({ items: z.array(TOKEN) }),
      handle: async ({ caller }) => ({ items: await credentials.tokens(ownerFilter(caller)) }),
    }),
    route({
      method: "POST",
      path: "/api/tokens",
      summary: "Make a token, which is shown this once",
      access: "reader",
      body: z.strictObject({
        label: z.string().trim().min(1).max(200),
        role: ROLE.optional().describe("Your own role, or a lesser one"),
        days: z.number().int().min(1).optional().describe("Without it, the token lasts until revoked"),
      }),
      response: TOKEN.extend({ token: z.string() }),
      handle: ({ body, caller }) => credentials.addToken(caller, body, caller.name),
    }),
    route({
      method: "DELETE",
      path: "/api/tokens/:id",
      summary: "Revoke one of your tokens; an admin may revoke anyone's",
      access: "reader",
      params: z.object({ id: z.string() }),
      handle: ({ params, caller }) => credentials.revokeToken(params.id, ownerFilter(caller), caller.name),
    }),
  ];
}
