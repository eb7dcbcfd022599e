import { StateFolder } from "../../../adapters/state/state-folder.ts";
import { UsageError } from "../../../engine/errors.ts";
import { translate } from "../../../messages/translate.ts";
import type { NewToken } from "../../../services/users/credentials.ts";
import type { Role } from "../../../services/users/roles.ts";
import { Users } from "../../../services/users/users.ts";
import { print, printJson, say, table } from "../output.ts";
import { readPassword } from "../password.ts";

/** In the audit log. No user can have this name. */
const BY = "(command line)";

interface Options {
  state: string;
}

async function withUsers(location: string, use: (users: Users) => Promise<void>, mayCreate = false): Promise<void> {
  const state = new StateFolder(location);
  if (!mayCreate && !state.hasServices)
    throw new UsageError("no-state", `${state.path} has no users; name the server's state with --state`);
  await state.withServices(async (db) => use(await Users.open(db)));
}

export async function add(name: string, { state, role }: Options & { role?: Role }): Promise<void> {
  const password = await readPassword({ isNew: true });
  const addUser = async (users: Users): Promise<void> => {
    const user = await users.add(
      { name, password, role: role ?? ((await users.needsSetup()) ? "admin" : "reader") },
      BY,
    );
    say(`added the ${user.role} ${user.name} to ${new StateFolder(state).name}`);
  };
  await withUsers(state, addUser, true);
}

export function list({ state, json }: Options & { json?: boolean }): Promise<void> {
  return withUsers(state, async (users) => {
    const tokens = await users.credentials.tokens();
    const all = (await users.list()).map((one) => ({ ...one, tokens: tokens.filter(({ user }) => user === one.name) }));
    const rows = all.map(({ name, role, tokens }) => [
      name,
      role,
      tokens.map(({ id, label }) => `${id} (${label})`).join(", "),
    ]);
    await (json ? printJson(all) : print(table([["name", "role", "tokens"].map(translate), ...rows])));
  });
}

export function passwd(name: string, { state }: Options): Promise<void> {
  return withUsers(state, async (users) => {
    const user = await users.get(name);
    await users.update(user.name, { password: await readPassword({ isNew: true }) }, BY);
    say(`changed the password of ${user.name}`);
  });
}

export function role(name: string, newRole: Role, { state }: Options): Promise<void> {
  return withUsers(state, async (users) => {
    say(`${(await users.update(name, { role: newRole }, BY)).name} now has the role ${newRole}`);
  });
}

export function remove(name: string, { state }: Options): Promise<void> {
  return withUsers(state, async (users) => {
    await users.remove(name, BY);
    say(`removed ${name}`);
  });
}

export function token(name: string, options: Options & NewToken & { revoke?: string }): Promise<void> {
  return withUsers(options.state, async (users) => {
    const user = await users.get(name);
    if (options.revoke === undefined) return print(`${(await users.credentials.addToken(user, options, BY)).token}\n`);
    await users.credentials.revokeToken(options.revoke, user.name, BY);
    say(`revoked ${options.revoke}`);
  });
}
