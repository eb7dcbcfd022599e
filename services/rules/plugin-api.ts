// What a plug-in gets from `import … from "sluicebox"`, wherever it lies.
export { DatabaseTask, type ScrapedRecord, type Transaction } from "../../engine/contracts/database-task.ts";
export { type Effect, type FilterInput, FilterThread, type Row } from "../../engine/contracts/filter-thread.ts";
export { PageError } from "../../engine/errors.ts";
export type { Json, Value, Values } from "../../engine/values.ts";
export { type SearchAnswer, type SearchProvider, WebSearch } from "../../filters/websearch/web-search.ts";
