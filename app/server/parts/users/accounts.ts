import * as z from "zod";
import type { Users } from "../../../../services/users/users.ts";
import { type Route, route } from "../../route.ts";
import { LOGIN, PASSWORD, ROLE, USER } from "./schemas.ts";

export function accountRoutes(users: Users): Route[] {
  const params = z.object({ name: z.string() });
  return [
    route({
      method: "GET",
      path: "/api/users",
      summary: "List the users",
      access: "admin",
      response: z.object({ items: z.array(USER) }),
      handle: async () => ({ items: await users.list() }),
    }),
    route({
      method: "POST",
      path: "/api/users",
      summary: "Add a user",
      access: "admin",
      body: LOGIN.extend({ role: ROLE }),
      response: USER,
      handle: ({ body, caller }) => users.add(body, caller.name),
    }),
    route({
      method: "PATCH",
      path: "/api/users/:name",
      summary: "Change a user's role or password",
      access: "admin",
      params,
      body: z.strictObject({ role: ROLE.optional(), password: PASSWORD.optional() }),
      response: USER,
      handle: ({ params, body, caller }) => users.update(params.name, body, caller.name),
    }),
    route({
      method: "DELETE",
      path: "/api/users/:name",
      summary: "Remove a user, with their sessions, tokens and subscriptions",
      access: "admin",
      params,
      handle: ({ params, caller }) => users.remove(params.name, caller.name),
    }),
  ];
}
