import * as z from "zod";
import { LONGEST_PASSWORD } from "../../../../services/users/passwords.ts";
import { ROLES } from "../../../../services/users/roles.ts";

export const ROLE = z.enum(ROLES);
export const PASSWORD = z.string().max(LONGEST_PASSWORD);
export const LOGIN = z.strictObject({ name: z.string().max(200), password: PASSWORD });
export const USER = z.object({ name: z.string(), role: ROLE, createdAt: z.iso.datetime() });

export const SESSION = z.object({
  user: z.object({ name: z.string(), role: ROLE }).nullable(),
  needsSetup: z.boolean(),
  publicSearch: z.boolean(),
  version: z.string(),
});
export type Session = z.infer<typeof SESSION>;

export const TOKEN = z.object({
  id: z.string(),
  user: z.string(),
  label: z.string(),
  role: ROLE,
  createdAt: z.iso.datetime(),
  usedAt: z.iso.datetime().nullable(),
  expiresAt: z.iso.datetime().nullable(),
});
