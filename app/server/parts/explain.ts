import type { PartFactory } from "../context.ts";
import { repairRoutes } from "./explain/repairs.ts";
import { trialRoutes } from "./explain/trials.ts";

export const explainPart: PartFactory = (context) => ({
  routes: [...trialRoutes(context), ...repairRoutes(context)],
});
