import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Session } from "../../app/server/parts/users/schemas.ts";
import type { Caller, Role } from "../../services/users/roles.ts";

export const ROLES: Role[] = ["reader", "editor", "admin"];

export const SessionContext = createContext<Session & { reload: () => void }>(undefined as never);

export function hasRole(user: Caller | null, least: Role): boolean {
  return user !== null && ROLES.indexOf(user.role) >= ROLES.indexOf(least);
}

/** Only decides what is offered. The server decides what is allowed. */
export function useRole(least: Role): boolean {
  return hasRole(useContext(SessionContext).user, least);
}
