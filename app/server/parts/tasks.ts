import { FolderTasks } from "../../../services/tasks/served-tasks.ts";
import type { PartFactory } from "../context.ts";
import { progressRoute } from "./tasks/progress.ts";
import { openRecordBrowser } from "./tasks/record-browser.ts";
import { recordRoutes } from "./tasks/record-routes.ts";
import { ruleRoutes } from "./tasks/rule-routes.ts";
import { runRoutes } from "./tasks/run-routes.ts";
import { taskRoutes } from "./tasks/task-routes.ts";

export const tasksPart: PartFactory = (shared) => {
  const { tasks } = shared;
  if (!(tasks instanceof FolderTasks)) throw new Error("the task routes need the tasks that openTasks gives");
  const context = { ...shared, tasks };
  const { browser, prepare, ...lifecycle } = openRecordBrowser(shared);
  const routes = [
    taskRoutes(context),
    progressRoute(context),
    runRoutes(context),
    recordRoutes(context, browser, prepare),
    ruleRoutes(context),
  ];
  return Promise.resolve({ routes: routes.flat(), ...lifecycle });
};
