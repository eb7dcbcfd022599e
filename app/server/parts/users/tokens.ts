import * as z from "zod";
import { ForbiddenError } from "../../../../services/users/errors.ts";
import { type Caller, ownerFilter } from "../../../../services/users/roles.ts";
import type { Users } from "../../../../services/users/users.ts";
import { type Route, route } from "../../route.ts";
import { ROLE, TOKEN } from "./schemas.ts";

export function tokenRoutes(users: Users): Route[] {
  const { credentials } = users;
  /** A token that was given a lesser role, say for a monitor, must not reach its user's other tokens. */
  async function checkUnlimited({ name, role }: Caller): Promise<void> {
    if ((await users.get(name)).role !== role)
      throw new ForbiddenError(
        "limited-token",
        "a token with a lesser role than its user's cannot make or revoke tokens",
      );
  }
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
        days: z
          .number()
          .int()
          .min(1)
          .optional()
          .describe("Without it, the token lasts until revoked. It never outlasts a token that makes it"),
      }),
      response: TOKEN.extend({ token: z.string() }),
      async handle({ body, caller }) {
        await checkUnlimited(caller);
        return credentials.addToken(caller, body, caller.name);
      },
    }),
    route({
      method: "DELETE",
      path: "/api/tokens/:id",
      summary: "Revoke one of your tokens; an admin may revoke anyone's",
      access: "reader",
      params: z.object({ id: z.string() }),
      async handle({ params, caller }) {
        await checkUnlimited(caller);
        await credentials.revokeToken(params.id, ownerFilter(caller), caller.name);
      },
    }),
  ];
}
