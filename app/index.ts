// The library. Everything exported here is kept working in every later release.
export * from "../services/rules/plugin-api.ts";
export * from "./search-api.ts";
export {
  loadTask,
  type LoadOptions,
  type Problem,
  type Run,
  type RunEvent,
  type RunOptions,
  type Task,
} from "./library.ts";
export { SluiceError } from "../engine/errors.ts";
export type { RunSummary } from "../engine/run/summary.ts";
export { type Diagnostic, RuleError } from "../rdf/diagnostic.ts";
