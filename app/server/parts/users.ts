import type { Users } from "../../../services/users/users.ts";
import type { Authenticator } from "../authenticator.ts";
import type { ServerContext, ServerPart } from "../context.ts";
import { accountRoutes } from "./users/accounts.ts";
import { sessionRoutes } from "./users/sessions.ts";
import { tokenRoutes } from "./users/tokens.ts";

export function usersPart(context: ServerContext, users: Users, auth: Authenticator): ServerPart {
  return {
    routes: [...sessionRoutes(context, users, auth), ...accountRoutes(users), ...tokenRoutes(users)],
    chores: [{ name: "old sessions", autotime: "17 * * * *", run: () => users.prune() }],
  };
}
