import { Libraries } from "../../../services/discovery/libraries.ts";
import type { PartFactory } from "../context.ts";
import { discoverRoutes } from "./discovery/discover.ts";
import { libraryRoutes } from "./discovery/libraries.ts";

export const discoveryPart: PartFactory = async (context) => {
  const libraries = await Libraries.open(context.db);
  return { routes: [...libraryRoutes(context, libraries), ...discoverRoutes(context, libraries)] };
};
