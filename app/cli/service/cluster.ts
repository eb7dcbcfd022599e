import { StateFolder } from "../../../adapters/state/state-folder.ts";
import { type NodeStatus, readStatus } from "../../../cluster/node/status.ts";
import { UsageError } from "../../../engine/errors.ts";
import { translate } from "../../../messages/translate.ts";
import { plural } from "../../../services/text.ts";
import { print, printJson, table } from "../output.ts";

export async function showCluster(options: { state: string; json?: boolean }): Promise<void> {
  const state = new StateFolder(options.state);
  if (state.url === undefined)
    throw new UsageError("state", "a cluster keeps its state in PostgreSQL; give --state postgres://user@host/db");
  const status = await state.withServices(readStatus);
  if (!status)
    throw new UsageError("no-cluster", `no node has used ${state.name}; start one with "sluice serve --state"`);
  if (options.json) return printJson(status);
  const { leader, epoch, members, absent } = status;
  const nodes = [...members, ...absent];
  await print(
    translate(`leader ${leader ?? translate("none")}, epoch ${epoch}, ${plural(members.length, "member")}\n`),
  );
  if (nodes.length === 0) return;
  const heading = ["node", "status", "priority", "cpu", "documents", "running", "other rule version"];
  await print(`\n${table([heading.map(translate), ...nodes.map(rowOf)])}`);
}

function rowOf({ id, status, priority, draining, load, differing, seenAt }: NodeStatus): string[] {
  const start = [id, translate(draining ? `${status}, draining` : status), String(priority)];
  if (status === "down") return [...start, "", "", translate(`last seen ${seenAt.slice(0, 19)}Z`)];
  return [...start, load.cpu.toFixed(2), String(load.documents), load.running.join(", "), differing.join(", ")];
}
