import path from "node:path";
import type { ServedTask } from "../../../engine/contracts/rule-version.ts";
import { SHARED_INDEX } from "../../../filters/websearch/providers/own-index.ts";
import { Discoveries } from "../../../services/discovery/discoveries.ts";
import { Libraries } from "../../../services/discovery/libraries.ts";
import { SYSTEM } from "../../../services/review/changes.ts";
import type { PartFactory } from "../context.ts";
import { discoverRoutes } from "./discovery/discover.ts";
import { libraryRoutes } from "./discovery/libraries.ts";

const DISCARD_TIMEOUT_MS = 10 * 60_000;

export const discoveryPart: PartFactory = async (context) => {
  const { db, state, tasks, operations, rulesFolder } = context;
  const discard = async (task: ServedTask): Promise<void> => {
    await tasks.control.expectIdle(task.plan.id);
    await operations.module("discovery").dropTask({ state: state.address, task }, { timeoutMs: DISCARD_TIMEOUT_MS });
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
