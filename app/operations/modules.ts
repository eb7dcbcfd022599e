// Work that is too slow or too little trusted for the server's main thread. Each exported function of these modules
// takes one input and an AbortSignal. What it takes and gives must survive a structured clone.
const MODULES = {
  explain: () => import("../../authoring/operations.ts"),
  forget: () => import("./forget.ts"),
  init: () => import("./init.ts"),
  discovery: () => import("../../services/discovery/operations.ts"),
  records: () => import("../../services/records/operations.ts"),
  previews: () => import("../../services/previews/operations.ts"),
};

export type Area = keyof typeof MODULES;
export type Exports<A extends Area> = Awaited<ReturnType<(typeof MODULES)[A]>>;

export function loadArea(area: Area): Promise<object> {
  return MODULES[area]();
}
