import type { StateFolder } from "../../adapters/state/state-folder.ts";
import type { Target } from "../../engine/contracts/target.ts";
import type { BlockPlan, Plan } from "../../rdf/plan.ts";

/** A block's database, with its class if it has one. */
export async function createTarget(
  plan: Plan,
  block: BlockPlan,
  folder: StateFolder,
  signal?: AbortSignal,
): Promise<Target> {
  const { SqlTarget } = await import("../../adapters/database/sql-target.ts");
  const loaded =
    block.class &&
    (await (await import("../rules/classes.ts")).loadClass(block.class.name, "DatabaseTask", plan.directory));
  const { url } = folder;
  const connection =
    url !== undefined
      ? (await import("../../cluster/shared-places.ts")).sharedConnection(plan, block, url)
      : {
          dialect: "sqlite" as const,
          ...block.connection,
          location: block.connection?.location ?? folder.dataFile,
        };
  return new SqlTarget(
    plan,
    block,
    connection,
    loaded && new loaded.Class(block.class?.options ?? {}, plan.directory),
    signal,
  );
}
