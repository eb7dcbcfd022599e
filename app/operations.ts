// What a server has its child processes do, since it is too slow or too little trusted for its own thread.
import type { ProcessPool } from "../engine/processes/pool.ts";

/* eslint-disable @typescript-eslint/explicit-module-boundary-types -- each type would only repeat its path */
export const OPERATIONS = {
  authoring: () => import("../authoring/operations.ts"),
  compile: () => import("../services/tasks/compile-operation.ts"),
  discovery: () => import("../services/discovery/operations.ts"),
  forget: () => import("../services/run/forget.ts"),
  previews: () => import("../services/previews/operations.ts"),
  records: () => import("../services/records/operations.ts"),
  review: () => import("../services/review/operations.ts"),
  run: () => import("../services/tasks/run-operation.ts"),
};

export type Operations = ProcessPool<typeof OPERATIONS>;
