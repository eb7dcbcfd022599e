import * as z from "zod";
import { version } from "../../../../engine/package.ts";
import { ForbiddenError, UnauthorizedError } from "../../../../services/users/errors.ts";
import type { Caller } from "../../../../services/users/roles.ts";
import type { Users } from "../../../../services/users/users.ts";
import { type Authenticator, tokenIn } from "../../authenticator.ts";
import type { ServerContext } from "../../context.ts";
import { type Route, route } from "../../route.ts";
import { LOGIN, PASSWORD, SESSION, type Session } from "./schemas.ts";

export function sessionRoutes(context: ServerContext, users: Users, auth: Authenticator): Route[] {
  const sessionOf = async (caller?: Caller): Promise<Session> => ({
    user: caller ? { name: caller.name, role: caller.role } : null,
    needsSetup: await users.needsSetup(),
    publicSearch: (await context.settings.read()).publicSearch,
    version,
  });
  return [
    route({
      method: "POST",
      path: "/api/setup",
      summary: "Make the first admin with the token of the set-up link, and log in",
      access: "anyone",
      body: LOGIN.extend({ token: z.string().max(200) }),
      response: SESSION,
      async handle({ body: { token, ...login }, reply }) {
        const user = await users.setUp(token, login);
        await auth.beginSession(reply, user);
        return sessionOf(user);
      },
    }),
    route({
      method: "GET",
      path: "/api/session",
      summary: "Say who is calling",
      access: "anyone",
      response: SESSION,
      handle: ({ caller }) => sessionOf(caller),
    }),
    route({
      method: "POST",
      path: "/api/session",
      summary: "Log in, which sets a cookie",
      access: "anyone",
      body: LOGIN,
      response: SESSION,
      async handle({ body, request, reply }) {
        const user = await auth.verify(request, body);
        await auth.beginSession(reply, user);
        await context.audit(user, "user.login", user.name, request.ip);
        return sessionOf(user);
      },
    }),
    route({
      method: "DELETE",
      path: "/api/session",
      summary: "Log out",
      access: "anyone",
      handle: ({ reply }) => auth.endSession(reply),
    }),
    route({
      method: "PUT",
      path: "/api/session/password",
      summary: "Change your own password, which ends your other sessions",
      access: "reader",
      body: z.strictObject({ current: PASSWORD, password: PASSWORD }),
      async handle({ body, caller, request, reply }) {
        await auth.verify(request, { name: caller.name, password: body.current }).catch((error: unknown) => {
          // A 401 would tell the client that its session has ended.
          throw error instanceof UnauthorizedError
            ? new ForbiddenError(error.code, "the current password is wrong")
            : error;
        });
        await users.update(caller.name, { password: body.password }, caller.name);
        if (tokenIn(request) === undefined) await auth.beginSession(reply, caller);
      },
    }),
  ];
}
