import { ProcessPool } from "../../../engine/processes/pool.ts";
import { openRecords } from "../../../services/records/open.ts";
import type { Operations } from "../../operations.ts";
import type { PartFactory } from "../context.ts";
import { progressRoute } from "./tasks/progress.ts";
import { recordRoutes } from "./tasks/record-routes.ts";
import { ruleRoutes } from "./tasks/rule-routes.ts";
import { runRoutes } from "./tasks/run-routes.ts";
import { taskRoutes } from "./tasks/task-routes.ts";

export const tasksPart: PartFactory = (context) => {
  // Processes of its own, so that readers cannot keep the rule editor waiting.
  const pool: Operations = new ProcessPool();
  const records = openRecords(context, pool.module("records"));
  return {
    routes: [
      taskRoutes(context),
      progressRoute(context),
      runRoutes(context),
      recordRoutes(context, records),
      ruleRoutes(context),
    ].flat(),
    start: () => context.tasks.list().forEach(({ plan }) => records.prepare(plan.id)),
    close() {
      records.close();
      return pool.close();
    },
  };
};
