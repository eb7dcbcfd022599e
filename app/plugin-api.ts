// What a plug-in gets from `import … from "sluicebox"`, wherever it lies.
export { DatabaseTask, type ScrapedRecord, type Transaction } from "../engine/contracts/database-task.ts";
export { type Effect, type FilterInput, FilterThread, type Row } from "../engine/contracts/filter-thread.ts";
export type { Json, Value, Values } from "../engine/values.ts";
