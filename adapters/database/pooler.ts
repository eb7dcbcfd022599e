// A pooler such as PgBouncer, in transaction mode, passes each transaction to any of its sessions on the server.
import type * as Pg from "pg";
import { UsageError } from "../../engine/errors.ts";

async function sessionOf(client: Pg.ClientBase): Promise<number | undefined> {
  return (await client.query<{ pid: number }>("select pg_backend_pid() as pid")).rows[0]?.pid;
}

/** A pooler gives its client an id of its own making. */
export async function isPooled(client: Pg.ClientBase): Promise<boolean> {
  return (await sessionOf(client)) !== (client as { processID?: number }).processID;
}

/** Throws unless a connection keeps its session on the server, as the state's settings need. */
export async function requireOwnSession(client: Pg.ClientBase, settings: Pg.ClientConfig): Promise<void> {
  if (!(await isPooled(client))) return;
  const own = await sessionOf(client);
  const other = new (client.constructor as typeof Pg.Client)(settings).on("error", () => undefined);
  try {
    await other.connect();
    // The other either gets this one's session, or holds the one that this would have been given next.
    await other.query("begin");
    const isKept = (await sessionOf(other)) !== own && (await sessionOf(client)) === own;
    await other.query("rollback");
    if (!isKept)
      throw new UsageError(
        "pooled-state",
        "--state is behind a pooler in transaction mode, which cannot hold the state; give the address of PostgreSQL itself, or of a pool in session mode. A <database> may use either mode",
      );
  } finally {
    await other.end();
  }
}
