import type { ServerContext } from "../../context.ts";
import type { FolderTasks } from "../../tasks/open.ts";

export interface TasksContext extends ServerContext {
  tasks: FolderTasks;
}
