import { ProcessPool } from "../../../engine/processes/pool.ts";
import { BackgroundReview } from "../../../services/review/background.ts";
import { prunePages } from "../../../services/review/source-pages.ts";
import { openReview } from "../../../services/review/tables.ts";
import { audit } from "../../../services/users/audit.ts";
import type { Operations } from "../../operations.ts";
import type { PartFactory } from "../context.ts";
import { changingRoutes, readingRoutes } from "./review/routes.ts";

export const reviewPart: PartFactory = async (context) => {
  const { db, store } = context;
  const review = await openReview({ db, store, audit: (entry, transaction) => audit(transaction, entry) });
  const pool: Operations = new ProcessPool();
  const background = new BackgroundReview(context, review, pool.module("review"));
  return {
    routes: [...readingRoutes(context, review), ...changingRoutes(review, background)],
    chores: [
      { name: "publish approved records", autotime: "every 1m", run: () => background.publish() },
      { name: "prune review's pages", autotime: "03:20", run: () => prunePages(review) },
    ],
    start: () => background.publish(),
    close: async () => void (await Promise.all([background.close(), pool.close()])),
  };
};
