import type { FastifyReply, FastifyRequest } from "fastify";
import type { Settings } from "../../services/settings/settings.ts";
import { LIFETIME_MS } from "../../services/users/credentials.ts";
import { ForbiddenError, UnauthorizedError } from "../../services/users/errors.ts";
import { type Caller, isAtLeast } from "../../services/users/roles.ts";
import type { Login, User, Users } from "../../services/users/users.ts";
import type { Addresses } from "./guards.ts";
import type { Access } from "./route.ts";

type CookieKind = "session" | "device";

/** Knows who is calling, by a token or a cookie, and whether they may. */
export class Authenticator {
  constructor(
    private readonly users: Users,
    private readonly settings: Settings,
    private readonly addresses: Addresses,
  ) {}

  async admit(request: FastifyRequest, access: Access): Promise<Caller | undefined> {
    const caller = await this.#identify(request);
    if (access === "anyone") return caller;
    if (!caller) {
      if (access === "search" && (await this.settings.read()).publicSearch) return undefined;
      throw new UnauthorizedError("unauthorized", "log in, or send a token as Authorization: Bearer TOKEN");
    }
    if (access === "search" || isAtLeast(caller.role, access)) return caller;
    throw new ForbiddenError("forbidden", `this needs the role ${access}, and you have the role ${caller.role}`);
  }

  verify(request: FastifyRequest, login: Login): Promise<User> {
    return this.users.verify(login, { address: request.ip, device: request.cookies[cookieName(request, "device")] });
  }

  async beginSession(reply: FastifyReply, { name }: Caller): Promise<void> {
    for (const kind of ["session", "device"] as const) {
      await this.#forget(reply.request, kind);
      reply.setCookie(cookieName(reply.request, kind), await this.users.credentials.issue(kind, name), {
        path: "/",
        httpOnly: true,
        sameSite: "strict",
        secure: this.addresses.isSecure(reply.request),
        maxAge: LIFETIME_MS[kind] / 1000,
      });
    }
  }

  async endSession(reply: FastifyReply): Promise<void> {
    await this.#forget(reply.request, "session");
    reply.clearCookie(cookieName(reply.request, "session"), { path: "/" });
  }

  async #forget(request: FastifyRequest, kind: CookieKind): Promise<void> {
    const secret = request.cookies[cookieName(request, kind)];
    if (secret) await this.users.credentials.forget(secret);
  }

  async #identify(request: FastifyRequest): Promise<Caller | undefined> {
    const token = tokenIn(request);
    if (token === undefined) {
      const session = request.cookies[cookieName(request, "session")];
      return session ? this.users.credentials.callerOf("session", session) : undefined;
    }
    const caller = await this.users.credentials.callerOf("token", token);
    if (!caller) throw new UnauthorizedError("bad-token", "the token is wrong, revoked or expired; make a new one");
    return caller;
  }
}

/** Other schemes are left alone: a proxy in front may ask for a password of its own. */
export function tokenIn({ headers }: FastifyRequest): string | undefined {
  return /^Bearer +(.*)$/i.exec(headers.authorization ?? "")?.[1];
}

/** Cookies know no ports, so two servers on one machine would otherwise end each other's sessions. */
function cookieName({ headers }: FastifyRequest, kind: CookieKind): string {
  return `sluice-${kind}${/:\d+$/.exec(headers.host ?? "")?.[0].replace(":", "-") ?? ""}`;
}
