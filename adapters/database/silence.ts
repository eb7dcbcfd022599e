// A PostgreSQL server that fails over, or a firewall that forgets a connection, gives no error, only silence, and TCP
// waits a quarter of an hour. A fixed time limit would also end statements that are rightly slow.
import type { Socket } from "node:net";
import type * as Pg from "pg";
import { isPooled } from "./pooler.ts";

const SILENCE_MS = 10_000;
const PROBE_MS = 5000;
/** A session that waits for its client is not working on an answer. */
const IS_WORKING = `select from pg_stat_activity
  where pid = $1 and state not like 'idle%' and wait_event_type is distinct from 'Client'`;

/**
 * Asks over a new connection about one that waits for an answer in silence. Unless the server is working on its
 * statement, it is broken off, so that the statement fails as it would after a reset.
 */
export async function watchSilence(
  client: Pg.Client,
  settings: Pg.ClientConfig,
  silenceMs = SILENCE_MS,
): Promise<void> {
  const socket = client.connection.stream as Socket;
  const { processID: pid } = client as { processID?: number };
  const traffic = (): number => socket.bytesRead + socket.bytesWritten;
  const isWaiting = (): boolean => (client as { readyForQuery?: boolean }).readyForQuery === false;

  async function isWorking(): Promise<boolean> {
    const limits = { connectionTimeoutMillis: PROBE_MS, query_timeout: PROBE_MS };
    const probe = new (client.constructor as typeof Pg.Client)({ ...settings, ...limits }).on("error", () => undefined);
    try {
      await probe.connect();
      return (await probe.query(IS_WORKING, [pid])).rowCount === 1;
    } catch (error) {
      // A server that refuses the question, as when it has too many connections, is alive.
      return error instanceof Error && "severity" in error;
    } finally {
      void probe.end().catch(() => undefined);
    }
  }

  async function look(): Promise<void> {
    const before = traffic();
    // Twice, since the answer may be on its way.
    if (isWaiting() && !(await isWorking()) && !(await isWorking()) && traffic() === before)
      socket.destroy(Object.assign(new Error("the server stopped answering"), { code: "ETIMEDOUT" }));
    else if (!socket.destroyed) socket.setTimeout(silenceMs);
  }

  socket.setTimeout(silenceMs).on("timeout", () => void look());
  // A pooler may pass each transaction to another session, so its silence cannot be judged.
  if (await isPooled(client)) socket.setTimeout(0);
}
