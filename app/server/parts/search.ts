import type { PartFactory } from "../context.ts";
import { indexRoutes } from "./search/administration.ts";
import { openSearchRoutes } from "./search/opensearch.ts";
import { queryRoutes } from "./search/queries.ts";

export const searchPart: PartFactory = (context) => ({
  routes: [...queryRoutes(context), ...openSearchRoutes(context), ...indexRoutes(context)],
  chores: [{ name: "index upkeep", autotime: "03:40", onEveryNode: true, run: () => context.search.tidy() }],
});
