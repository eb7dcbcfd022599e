import * as z from "zod";
import { ClusterNode } from "../../../cluster/node/node.ts";
import { Roster } from "../../../cluster/node/roster.ts";
import { clusterStatusSchema, readStatus } from "../../../cluster/node/status.ts";
import { ConflictError } from "../../../engine/errors.ts";
import type { PartFactory, ServerContext } from "../context.ts";
import { type Route, route } from "../route.ts";

const clusterAnswer = clusterStatusSchema.extend({
  self: z.string().nullable().describe("The node that answers. Null if the server is not part of a cluster"),
});
export type ClusterAnswer = z.infer<typeof clusterAnswer>;

const params = z.object({ id: z.string().describe("The node's id, percent-encoded") });
const changes = z
  .strictObject({ priority: z.int32().optional(), draining: z.boolean().optional() })
  .refine((body) => Object.keys(body).length > 0, "give priority or draining");

export const clusterPart: PartFactory = (context) => {
  const { leadership, tasks } = context;
  const node = leadership instanceof ClusterNode ? leadership : undefined;
  node?.report(() => ({
    versions: Object.fromEntries(tasks.list().map(({ plan, version }) => [plan.id, version])),
    running: tasks.running(),
  }));
  return { routes: clusterRoutes(context, node) };
};

function clusterRoutes(context: ServerContext, node: ClusterNode | undefined): Route[] {
  const roster = new Roster(context.db);

  async function status(): Promise<ClusterAnswer> {
    const found = node && (await readStatus(context.db));
    return { self: node?.id ?? null, leader: null, epoch: 0, members: [], absent: [], ...found };
  }

  async function act(
    entry: Parameters<ServerContext["audit"]>,
    action: (node: ClusterNode) => Promise<void>,
  ): Promise<ClusterAnswer> {
    if (!node)
      throw new ConflictError("no-cluster", "this server is not part of a cluster; start it with --state postgres://…");
    await action(node);
    await context.audit(...entry);
    return status();
  }

  return [
    route({
      method: "GET",
      path: "/api/cluster",
      summary: "Give the members, the leader, the epoch and each node's load",
      access: "reader",
      response: clusterAnswer,
      handle: status,
    }),
    route({
      method: "POST",
      path: "/api/cluster/election",
      summary: "Have the leader step down, and answer once the election has a winner",
      access: "admin",
      response: clusterAnswer,
      handle: ({ caller }) => act([caller, "cluster.election", "cluster"], (own) => own.callElection()),
    }),
    route({
      method: "PATCH",
      path: "/api/cluster/nodes/:id",
      summary: "Change a node's priority, or drain it of its runs, its shard of the index and the lead",
      access: "admin",
      params,
      body: changes,
      response: clusterAnswer,
      handle: ({ params: { id }, body, caller }) =>
        act([caller, "cluster.change", id, JSON.stringify(body)], () => roster.change(id, body)),
    }),
    route({
      method: "DELETE",
      path: "/api/cluster/nodes/:id",
      summary: "Stop a node that runs, or forget one that is down",
      access: "admin",
      params,
      response: clusterAnswer,
      handle: ({ params: { id }, caller }) => act([caller, "cluster.remove", id], () => roster.remove(id)),
    }),
  ];
}
