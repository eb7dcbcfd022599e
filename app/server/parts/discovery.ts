import path from "node:path";
import type { ServedTask } from "../../../engine/contracts/rule-version.ts";
import { SHARED_INDEX } from "../../../filters/websearch/providers/own-index.ts";
import { Discoveries } from "../../../services/discovery/discoveries.ts";
import { Libraries } from "../../../services/discovery/libraries.ts";
import { SYSTEM } from "../../../services/review/changes.ts";
import { FolderTasks } from "../../../services/tasks/served-tasks.ts";
import type { PartFactory } from "../context.ts";
import { discoverRoutes } from "./discovery/discover.ts";
import { libraryRoutes } from "./discovery/libraries.ts";

const DISCARD_TIMEOUT_MS = 10 * 60_000;

export const discoveryPart: PartFactory = async (context) => {
  const { db, state, tasks, operations, rulesFolder } = context;
  if (!(tasks instanceof FolderTasks)) throw new Error("discovery needs the tasks that openTasks gives");
  const discard = async (task: ServedTask): Promise<void> => {
    await tasks.control.expectIdle(task.plan.id);
    const order = { state: { location: state.location, node: state.node }, task };
    await operations.call("discovery", "dropTask", order, { timeoutMs: DISCARD_TIMEOUT_MS });
    await tasks.editor.remove(path.relative(rulesFolder, task.source.file), "anything");
  };
  const libraries = await Libraries.open(db);
  const discoveries = await Discoveries.open({
    ...context,
    libraries,
    discard,
    ownIndex: state.url ? SHARED_INDEX : state.path,
  });
  const discardExpired = (): Promise<void> => discoveries.discardExpired(SYSTEM);
  return {
    routes: [...libraryRoutes(context, libraries), ...discoverRoutes(context, discoveries)],
    chores: [{ name: "discard temporary discoveries", autotime: "every 1h", run: discardExpired }],
  };
};
