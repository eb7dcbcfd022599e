import type { PartFactory } from "./context.ts";
import { clusterPart } from "./parts/cluster.ts";
import { consolePart } from "./parts/console.ts";
import { discoveryPart } from "./parts/discovery.ts";
import { explainPart } from "./parts/explain.ts";
import { initPart } from "./parts/init.ts";
import { previewsPart } from "./parts/previews.ts";
import { reviewPart } from "./parts/review.ts";
import { searchPart } from "./parts/search.ts";
import { subscriptionsPart } from "./parts/subscriptions.ts";
import { tasksPart } from "./parts/tasks.ts";

/** The parts of the server by name, which is also the heading of their routes in `/openapi.json`. */
export const PARTS: Record<string, PartFactory> = {
  tasks: tasksPart,
  review: reviewPart,
  subscriptions: subscriptionsPart,
  search: searchPart,
  init: initPart,
  explain: explainPart,
  discovery: discoveryPart,
  cluster: clusterPart,
  previews: previewsPart,
  console: consolePart,
};
