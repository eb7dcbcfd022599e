import type { Users } from "../../../services/users/users.ts";
import type { ServerContext, ServerPart } from "../context.ts";
import type { Gate } from "../gate.ts";
import { accountRoutes } from "./users/accounts.ts";
import { sessionRoutes } from "./users/sessions.ts";
import { tokenRoutes } from "./users/tokens.ts";

export function usersPart(context: ServerContext, users: Users, gate: Gate): ServerPart {
  return {
    routes: [...sessionRoutes(context, users, gate), ...accountRoutes(users), ...tokenRoutes(users)],
    chores: [{ name: "old sessions", autotime: "17 * * * *", run: () => users.prune() }],
  };
}
