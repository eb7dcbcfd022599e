import { ReviewProcesses } from "../../../services/review/background.ts";
import { prunePages } from "../../../services/review/source-pages.ts";
import { openReview } from "../../../services/review/tables.ts";
import type { PartFactory } from "../context.ts";
import { changingRoutes, readingRoutes } from "./review/routes.ts";

export const reviewPart: PartFactory = async (context) => {
  const { db, store } = context;
  const review = await openReview({ db, store, audit: (entry, transaction) => context.audit(entry, transaction) });
  const processes = new ReviewProcesses(context, review);
  return {
    routes: [...readingRoutes(context, review), ...changingRoutes(review, processes)],
    chores: [
      { name: "publish approved records", autotime: "every 1m", run: () => processes.publish() },
      { name: "prune review's pages", autotime: "03:20", run: () => prunePages(review) },
    ],
    start: () => processes.publish(),
    close: () => processes.close(),
  };
};
