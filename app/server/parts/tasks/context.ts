import type { FolderTasks } from "../../../../services/tasks/served-tasks.ts";
import type { ServerContext } from "../../context.ts";

export interface TasksContext extends ServerContext {
  tasks: FolderTasks;
}
