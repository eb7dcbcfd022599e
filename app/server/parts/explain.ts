import { operationsOf } from "../../operations.ts";
import type { PartFactory } from "../context.ts";

export const explainPart: PartFactory = (context) =>
  Promise.resolve({ routes: [], close: () => operationsOf(context).close() });
