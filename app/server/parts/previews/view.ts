export type * from "../../../../services/previews/view.ts";
