import type { SearchService } from "../search/service.ts";
import type { Settings } from "./settings/settings.ts";
import type { ServedTasks, TaskDependencies } from "./tasks/served-tasks.ts";

/** What the services of a server share. */
export interface ServiceContext extends TaskDependencies {
  tasks: ServedTasks;
  search: SearchService;
  settings: Settings;
}
