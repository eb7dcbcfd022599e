import type { HostEntry, HostLedger } from "../../../engine/contracts/sharing.ts";
import { columnsOf, type Connections } from "./connection.ts";

/** The ledger of hosts in PostgreSQL. No lock outlasts a statement, so a paused process holds up nobody. */
export class PostgresHosts implements HostLedger {
  constructor(
    private readonly connections: Connections,
    readonly termMs: number,
  ) {}

  async read<State>(hosts: string[]): Promise<{ now: number; entries: HostEntry<State>[] }> {
    const rows = await this.connections.use((sql) =>
      sql.all<{ now: number; host: string; revision: number | null; state: string | null }>(
        `select extract(epoch from now())::float8 * 1000 as now, host, revision, state
         from unnest($1::text[]) host left join hosts using (host)`,
        [hosts],
      ),
    );
    const entries = rows.map(({ host, revision, state }) => ({
      host,
      revision: revision ?? 0,
      state: state === null ? undefined : (JSON.parse(state) as State),
    }));
    return { now: rows[0]?.now ?? 0, entries };
  }

  /** It does not wait for the disk: a crash of the server loses at most a moment of shares, which are renewed anyway. */
  async write<State>(entries: HostEntry<State>[]): Promise<Set<string>> {
    const written = await this.connections.use((sql) =>
      sql.all<{ host: string }>(
        `insert into hosts select host, revision + 1, state, now()
         from unnest($1::text[], $2::bigint[], $3::text[]) given (host, revision, state),
           set_config('synchronous_commit', 'off', true)
         order by host
         on conflict (host) do update set (revision, state, written_at) = (excluded.revision, excluded.state, now())
         where hosts.revision = excluded.revision - 1 returning host`,
        [...columnsOf(entries, "host", "revision"), entries.map(({ state }) => JSON.stringify(state))],
      ),
    );
    return new Set(written.map(({ host }) => host));
  }
}
