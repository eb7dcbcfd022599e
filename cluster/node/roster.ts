import type { Knex } from "knex";
import { ConflictError, NotFoundError } from "../../engine/errors.ts";
import type { OtherNode } from "../leadership.ts";

/** Between a node's reports. */
export const REPORT_MS = 1000;
/** A node shows that it lives as a run's process does: by a row in `processes`, though of no task. */
const BEAT = `insert into processes
  values (cast(md5(:id) as uuid), '', :id, null, false, clock_timestamp(), clock_timestamp() + interval '5 seconds', true)
  on conflict (id) do update set (seen_at, dead_at) = (excluded.seen_at, excluded.dead_at)`;
const OWN_BEAT = "from processes beat where beat.id = cast(md5(cluster_nodes.id) as uuid)";
export const IS_LIVE = `exists (select ${OWN_BEAT} and dead_at > clock_timestamp())`;
export const SEEN_AT = `coalesce((select seen_at ${OWN_BEAT}), started_at)`;
/** A connection that a partition has cut would otherwise be waited on for minutes. */
const REPORT_TIMEOUT_MS = 5000;
const FORGET_AFTER = "7 days";

/** What a node says of itself. */
export interface Report {
  /** The version of each task that it serves. */
  versions: Record<string, string>;
  /** The tasks that it is working on. */
  running: string[];
  /** The machine's load average over a minute, for each core. */
  cpu: number;
  /** In its shard of the search index. */
  documents: number;
}

/** What the cluster wants of a node. */
export interface Orders {
  priority: number;
  isDraining: boolean;
  isRemoved: boolean;
  /** Some node that listens is alive. */
  hasListeners: boolean;
}

const ORDERS = `priority, is_draining as "isDraining", is_removed as "isRemoved",
  exists (select from cluster_nodes where listens and ${IS_LIVE}) as "hasListeners"`;

/** The nodes' rows in the database: their load, and what an admin has set for them. Membership is not decided here. */
export class Roster {
  constructor(private readonly db: Knex) {}

  /** Gives the id of the cluster, which tells its nodes from those of another database. */
  async cluster(): Promise<string> {
    return (await this.db("cluster_lease").first<{ cluster: string }>("cluster")).cluster;
  }

  /** What an admin has set outlasts a restart. A new `--priority` replaces the admin's. */
  async register(node: { id: string; listens: boolean; priority: number }, report: Report): Promise<Orders> {
    await this.db.raw(`delete from cluster_nodes
      where ${SEEN_AT} < clock_timestamp() - interval '${FORGET_AFTER}' or not (listens or ${IS_LIVE});
      delete from processes where task = '' and name not in (select id from cluster_nodes)`);
    const { rows } = await this.db.raw<{ rows: [Orders] }>(
      `with beat as (${BEAT})
       insert into cluster_nodes as old (id, listens, given_priority, priority, report)
       values (:id, :listens, :priority, :priority, :report)
       on conflict (id) do update set
         priority = case when old.given_priority = :priority then old.priority else :priority end,
         given_priority = :priority, is_removed = false, started_at = default, report = :report
       returning ${ORDERS}`,
      { ...node, report: JSON.stringify(report) },
    );
    return rows[0];
  }

  /** Gives nothing if the node's row has been deleted. */
  async report(id: string, report: Report): Promise<Orders | undefined> {
    const { rows } = await this.db
      .raw<{ rows: Orders[] }>(
        `with beat as (${BEAT}) update cluster_nodes set report = :report where id = :id returning ${ORDERS}`,
        { id, report: JSON.stringify(report) },
      )
      .timeout(REPORT_TIMEOUT_MS);
    return rows[0];
  }

  async others(id: string): Promise<OtherNode[]> {
    return this.db("cluster_nodes")
      .whereNot({ id })
      .whereRaw(`not is_removed and ${IS_LIVE}`)
      .orderBy("id")
      .select<OtherNode[]>("id", this.db.raw("report -> 'versions' as versions"));
  }

  /** For a node that leaves in good order. Its row stays only to keep what an admin has set. */
  async signOff(id: string): Promise<void> {
    const isPlain = "(is_removed or not listens or (priority = given_priority and not is_draining))";
    await this.db("cluster_nodes").where({ id }).whereRaw(isPlain).delete();
    await this.db.raw("update processes set dead_at = clock_timestamp() where id = md5(?)::uuid", [id]);
  }

  async change(id: string, changes: { priority?: number; draining?: boolean }): Promise<void> {
    const { priority = this.db.ref("priority"), draining = this.db.ref("is_draining") } = changes;
    if (!(await this.#node(id).update({ priority, is_draining: draining }))) throw unknownNode(id);
  }

  /** A node that still runs stops when it next reports. Starting it again brings it back. */
  async remove(id: string): Promise<void> {
    await this.db.transaction(async (transaction) => {
      const nodes = await transaction("cluster_nodes")
        .where({ is_removed: false })
        .orderBy("id")
        .forUpdate()
        .select<{ id: string; live: boolean }[]>("id", transaction.raw(`${IS_LIVE} as live`));
      const node = nodes.find((one) => one.id === id);
      if (!node) throw unknownNode(id);
      if (node.live && !nodes.some((other) => other !== node && other.live))
        throw new ConflictError("last-node", `${id} is the only live node; stop its process instead`);
      await transaction("cluster_nodes").where({ id }).update({ is_removed: true });
    });
  }

  #node(id: string): Knex.QueryBuilder {
    return this.db("cluster_nodes").where({ id, is_removed: false });
  }
}

function unknownNode(id: string): NotFoundError {
  return new NotFoundError("unknown-node", `the cluster has no node ${id}; its status lists them`);
}
