export type * from "../../../../services/tasks/schemas.ts";
