import type { Knex } from "knex";
import * as z from "zod";
import { byRank } from "../protocol/messages.ts";
import { IS_LIVE, type Report, SEEN_AT } from "./roster.ts";
import { hasCluster } from "./tables.ts";

const nodeSchema = z.object({
  id: z.string().describe("The address at which the other nodes reach it, or a name if it does not listen"),
  status: z
    .enum(["leader", "member", "alone", "unreachable", "down"])
    .describe("`alone` runs without --listen. `unreachable` reaches the database but not the leader"),
  priority: z.number(),
  draining: z.boolean(),
  startedAt: z.iso.datetime(),
  seenAt: z.iso.datetime(),
  load: z.object({
    running: z.array(z.string()).describe("The tasks that it is working on"),
    cpu: z.number().describe("Its machine's load average, for each core"),
    documents: z.number().describe("In its shard of the search index"),
  }),
  differing: z
    .array(z.string())
    .describe("The tasks that it has in another version than the leader, or that only one of the two has"),
});

export const clusterStatusSchema = z.object({
  leader: z.string().nullable(),
  epoch: z.number().describe("Rises with each new leader"),
  members: z.array(nodeSchema).describe("The preferred leader first"),
  absent: z.array(nodeSchema).describe("Nodes that have dropped out"),
});

export type NodeStatus = z.infer<typeof nodeSchema>;
export type ClusterStatus = z.infer<typeof clusterStatusSchema>;

interface NodeRow {
  id: string;
  listens: boolean;
  priority: number;
  isDraining: boolean;
  started_at: Date;
  seen_at: Date;
  live: boolean;
  report: Report;
}

type LeaseRow = { epoch: number; leader: string | null; members: string[] };

/** Gives nothing if no server has used the database. */
export async function readStatus(db: Knex): Promise<ClusterStatus | undefined> {
  if (!(await hasCluster(db))) return undefined;
  const lease = await db("cluster_lease").first<LeaseRow>(
    db.raw("epoch, members, case when expires_at > clock_timestamp() then holder end as leader"),
  );
  const rows = await db("cluster_nodes")
    .where({ is_removed: false })
    .select<NodeRow[]>("*", "is_draining as isDraining", db.raw(`${IS_LIVE} as live, ${SEEN_AT} as seen_at`));
  const expected = rows.find(({ id }) => id === lease.leader)?.report.versions;
  const nodes = rows.sort(byRank).map((row): NodeStatus => {
    const { versions, ...load } = row.report;
    return {
      id: row.id,
      status: statusOf(row, lease),
      priority: row.priority,
      draining: row.isDraining,
      startedAt: row.started_at.toISOString(),
      seenAt: row.seen_at.toISOString(),
      load,
      differing: expected
        ? Object.keys({ ...expected, ...versions }).filter((task) => versions[task] !== expected[task])
        : [],
    };
  });
  const isAbsent = ({ status }: NodeStatus): boolean => status === "down" || status === "unreachable";
  return {
    leader: lease.leader,
    epoch: lease.epoch,
    members: nodes.filter((node) => !isAbsent(node)),
    absent: nodes.filter(isAbsent),
  };
}

function statusOf({ id, listens, live }: NodeRow, { leader, members }: LeaseRow): NodeStatus["status"] {
  if (id === leader) return "leader";
  if (leader !== null && members.includes(id)) return "member";
  if (!live) return "down";
  if (!listens) return "alone";
  return leader === null ? "member" : "unreachable";
}
