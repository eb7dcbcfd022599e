import type { Knex } from "knex";
import { isPostgres } from "../../adapters/state/service-database.ts";
import { ConflictError, NotFoundError, UsageError } from "../../engine/errors.ts";
import { type Attempt, Attempts } from "./attempts.ts";
import { audit } from "./audit.ts";
import { Credentials } from "./credentials.ts";
import { ForbiddenError, UnauthorizedError } from "./errors.ts";
import { hashPassword, isPassword } from "./passwords.ts";
import type { Caller, Role } from "./roles.ts";
import { migrateUsers, type UserRow } from "./tables.ts";

export interface User extends Caller {
  createdAt: string;
}

export interface Login {
  name: string;
  password: string;
}

/** Names are the same in any case and width, so that no user can pass for another. */
export function canonicalName(name: string): string {
  return name.normalize("NFKC").trim().toLowerCase();
}

export class Users {
  readonly credentials: Credentials;
  readonly #attempts: Attempts;

  private constructor(private readonly db: Knex) {
    this.credentials = new Credentials(db);
    this.#attempts = new Attempts(db);
  }

  static async open(db: Knex): Promise<Users> {
    await migrateUsers(db);
    return new Users(db);
  }

  async list(): Promise<User[]> {
    return (await this.db<UserRow>("users").orderBy("name")).map(userOf);
  }

  async get(name: string): Promise<User> {
    return userOf(await existing(this.db, name));
  }

  async needsSetup(): Promise<boolean> {
    return !(await hasAdmin(this.db));
  }

  /** Makes the first admin, for whoever has the secret of a set-up link. */
  async setUp(secret: string, login: Login): Promise<User> {
    const done = new ConflictError("already-set-up", "the server is set up already; log in instead");
    if (!(await this.needsSetup())) throw done;
    if (!(await this.credentials.isValid("setup", secret, null)))
      throw new ForbiddenError(
        "bad-setup-link",
        "the set-up link is wrong or too old; restart the server for a new one",
      );
    const row = await newRow({ ...login, role: "admin" });
    return this.#change(async (db) => {
      if (await hasAdmin(db)) throw done;
      return insert(db, row, row.name);
    });
  }

  async add(user: Login & { role: Role }, by: string): Promise<User> {
    const row = await newRow(user);
    return this.#change((db) => insert(db, row, by));
  }

  /** A new password ends the user's sessions. Tokens stay, since scripts depend on them. */
  async update(name: string, { role, password }: { role?: Role; password?: string }, by: string): Promise<User> {
    const hash = password === undefined ? undefined : await hashPassword(password);
    return this.#change(async (db) => {
      const row = await existing(db, name);
      if (role !== undefined && role !== row.role) {
        await keepAnAdmin(db, row);
        await audit(db, { by, action: "user.role", subject: row.name, detail: `${row.role} → ${role}` });
      }
      if (hash !== undefined) {
        await db("credentials").where({ user_name: row.name }).whereNot({ kind: "token" }).delete();
        await new Attempts(db).pardon(row.name);
        await audit(db, { by, action: "user.password", subject: row.name });
      }
      const changed = { ...row, role: role ?? row.role, password_hash: hash ?? row.password_hash };
      await db("users").where({ name: row.name }).update(changed);
      return userOf(changed);
    });
  }

  async remove(name: string, by: string): Promise<void> {
    await this.#change(async (db) => {
      const row = await existing(db, name);
      await keepAnAdmin(db, row);
      await db("users").where({ name: row.name }).delete();
      await audit(db, { by, action: "user.remove", subject: row.name });
    });
  }

  /** Checks a password, as often as the limits on guessing allow. `device` is the secret of an earlier login. */
  async verify(login: Login, { address, device }: { address: string; device?: string }): Promise<User> {
    const name = canonicalName(login.name);
    const isKnown = device !== undefined && (await this.credentials.isValid("device", device, name));
    const attempt: Attempt = { name, address, proof: isKnown ? device : undefined };
    const row = await find(this.db, name);
    const isRight = await this.#attempts.limit(attempt, () => isPassword(login.password, row?.password_hash));
    // The password may have been changed while it was being checked.
    if (row && isRight && (await find(this.db, name))?.password_hash === row.password_hash) return userOf(row);
    throw new UnauthorizedError("wrong-password", "the name or the password is wrong");
  }

  async prune(): Promise<void> {
    await this.credentials.prune();
    await this.#attempts.prune();
  }

  /** One change at a time, or two admins could each remove the other. */
  #change<Result>(action: (db: Knex) => Promise<Result>): Promise<Result> {
    return this.db.transaction(async (db) => {
      if (isPostgres(db)) await db.raw("lock table users in share row exclusive mode");
      return action(db);
    });
  }
}

async function newRow({ name: typed, password, role }: Login & { role: Role }): Promise<UserRow> {
  const name = canonicalName(typed);
  if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._@+-]{0,63}$/u.test(name))
    throw new UsageError("bad-name", "a name has 1 to 64 letters, digits and . _ @ + -, the first a letter or digit");
  return { name, role, password_hash: await hashPassword(password), created_at: Date.now() };
}

async function insert(db: Knex, row: UserRow, by: string): Promise<User> {
  if (await find(db, row.name))
    throw new ConflictError("name-taken", `there is a user "${row.name}" already; choose another name`);
  await db("users").insert(row);
  if (row.role === "admin") await db("credentials").where({ kind: "setup" }).delete();
  await audit(db, { by, action: "user.add", subject: row.name, detail: row.role });
  return userOf(row);
}

async function find(db: Knex, name: string): Promise<UserRow | undefined> {
  return db<UserRow>("users").where("name", canonicalName(name)).first();
}

async function existing(db: Knex, name: string): Promise<UserRow> {
  const row = await find(db, name);
  if (!row) throw new NotFoundError("unknown-user", `there is no user "${name}"`);
  return row;
}

async function hasAdmin(db: Knex, besides = ""): Promise<boolean> {
  return (await db<UserRow>("users").where({ role: "admin" }).whereNot({ name: besides }).first()) !== undefined;
}

async function keepAnAdmin(db: Knex, { name, role }: UserRow): Promise<void> {
  if (role === "admin" && !(await hasAdmin(db, name)))
    throw new ConflictError("last-admin", `"${name}" is the last admin; make another user an admin first`);
}

function userOf({ name, role, created_at }: UserRow): User {
  return { name, role, createdAt: new Date(created_at).toISOString() };
}
