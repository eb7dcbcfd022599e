import type { Knex } from "knex";
import { NotFoundError, UsageError } from "../../engine/errors.ts";
import { audit } from "./audit.ts";
import { type Caller, isAtLeast, type Role } from "./roles.ts";
import { fingerprintOf, newId, newSecret } from "./secrets.ts";
import type { CredentialRow } from "./tables.ts";

const DAY_MS = 86_400_000;
const MOST_TOKEN_DAYS = 36_500;
export const LIFETIME_MS = { session: 30 * DAY_MS, device: 365 * DAY_MS, setup: DAY_MS };
/** Noting every use would make a write of every read. */
const USE_NOTED_EVERY_MS = 60_000;

type Kind = CredentialRow["kind"];

export interface Token {
  id: string;
  user: string;
  label: string;
  role: Role;
  createdAt: string;
  usedAt: string | null;
  expiresAt: string | null;
}

export interface NewToken {
  label: string;
  role?: Role;
  days?: number;
}

/** The secrets that stand for a user. Only their fingerprints are stored. */
export class Credentials {
  constructor(private readonly db: Knex) {}

  async issue(kind: keyof typeof LIFETIME_MS, user: string | null): Promise<string> {
    const expires_at = Date.now() + LIFETIME_MS[kind];
    return (await this.#insert({ kind, user_name: user, label: "", role: "admin", expires_at })).secret;
  }

  async isValid(kind: Kind, secret: string, user: string | null): Promise<boolean> {
    return (await this.#live(kind, secret).where({ user_name: user }).first()) !== undefined;
  }

  /** Asks the database each time, so that a revocation or a new role holds at once on every node. */
  async callerOf(kind: "session" | "token", secret: string): Promise<Caller | undefined> {
    const found = await this.#live(kind, secret)
      .join("users", "users.name", "user_name")
      .first<(Caller & Pick<CredentialRow, "id" | "used_at"> & { most: Role }) | undefined>(
        "id",
        "used_at",
        "name",
        "users.role",
        "credentials.role as most",
      );
    if (!found) return undefined;
    const { id, used_at, name, role, most } = found;
    if (kind === "token" && Date.now() - (used_at ?? 0) > USE_NOTED_EVERY_MS)
      await this.#rows().where({ id }).update({ used_at: Date.now() });
    return { name, role: isAtLeast(role, most) ? most : role, ...(kind === "token" && { token: id }) };
  }

  async forget(secret: string): Promise<void> {
    await this.#rows()
      .where({ fingerprint: fingerprintOf(secret) })
      .delete();
  }

  /** One that another token makes ends with that one, whether it expires or is revoked. */
  async addToken(owner: Caller, wanted: NewToken, by: string): Promise<Token & { token: string }> {
    const { label, role = owner.role, days } = wanted;
    if (!isAtLeast(owner.role, role))
      throw new UsageError("token-role", `a token cannot do more than its user; choose ${owner.role} or less`);
    if (days !== undefined && days > MOST_TOKEN_DAYS)
      throw new UsageError("token-days", `a token lasts ${MOST_TOKEN_DAYS} days at most, or until it is revoked`);
    const [maker] = owner.token === undefined ? [] : await this.#rows().where({ id: owner.token });
    const end = Math.min(Date.now() + (days ?? Infinity) * DAY_MS, maker?.expires_at ?? Infinity);
    const lifetime = { expires_at: end < Infinity ? end : null, maker_id: owner.token };
    const { row, secret } = await this.#insert({ kind: "token", user_name: owner.name, label, role, ...lifetime });
    await audit(this.db, { by, action: "token.add", subject: owner.name, detail: `${label} (${role})` });
    return { ...tokenOf(row), token: secret };
  }

  /** Those of one user, or of all. */
  async tokens(user?: string): Promise<Token[]> {
    return (await this.#tokensOf(user).orderBy("created_at")).map(tokenOf);
  }

  /** With `user`, only a token of that user. */
  async revokeToken(id: string, user: string | undefined, by: string): Promise<void> {
    const [row] = await this.#tokensOf(user).where({ id });
    if (!row) throw new NotFoundError("unknown-token", `there is no token with the id "${id}"`);
    await this.#rows().where({ id }).delete();
    await audit(this.db, { by, action: "token.revoke", subject: row.user_name ?? "", detail: row.label });
  }

  async prune(): Promise<void> {
    await this.#rows().whereNot({ kind: "token" }).where("expires_at", "<", Date.now()).delete();
  }

  #rows(): Knex.QueryBuilder<CredentialRow, CredentialRow[]> {
    return this.db("credentials");
  }

  #tokensOf(user?: string): Knex.QueryBuilder<CredentialRow, CredentialRow[]> {
    return this.#rows().where({ kind: "token", ...(user !== undefined && { user_name: user }) });
  }

  #live(kind: Kind, secret: string): Knex.QueryBuilder<CredentialRow, CredentialRow[]> {
    return this.#rows()
      .where({ kind, fingerprint: fingerprintOf(secret) })
      .where((live) => void live.whereNull("expires_at").orWhere("expires_at", ">", Date.now()));
  }

  async #insert(
    fields: Omit<CredentialRow, "id" | "fingerprint" | "created_at" | "used_at">,
  ): Promise<{ row: CredentialRow; secret: string }> {
    const secret = newSecret(fields.kind);
    const row = { ...fields, id: newId(), fingerprint: fingerprintOf(secret), created_at: Date.now(), used_at: null };
    await this.#rows().insert(row);
    return { row, secret };
  }
}

function tokenOf({ id, user_name, label, role, created_at, used_at, expires_at }: CredentialRow): Token {
  const time = (ms: number | null): string | null => (ms === null ? null : new Date(ms).toISOString());
  const createdAt = new Date(created_at).toISOString();
  return { id, user: user_name ?? "", label, role, createdAt, usedAt: time(used_at), expiresAt: time(expires_at) };
}
