/** Each role may do all that those before it may. */
export const ROLES = ["reader", "editor", "admin"] as const;
export type Role = (typeof ROLES)[number];

export interface Caller {
  name: string;
  role: Role;
  /** The id of the API token that is calling, if one is. */
  token?: string;
}

export function isAtLeast(role: Role, least: Role): boolean {
  return ROLES.indexOf(role) >= ROLES.indexOf(least);
}

/** Whose tokens and subscriptions a caller may see: their own, or for an admin everyone's. */
export function ownerFilter({ name, role }: Caller): string | undefined {
  return role === "admin" ? undefined : name;
}
