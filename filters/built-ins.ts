import type { FilterClass } from "../engine/contracts/filter-thread.ts";

/** The classes that `class="name"` finds. Each is loaded on first use, so a plain crawl pays for none. */
export const BUILT_INS: Record<string, () => Promise<{ default: FilterClass }>> = {
  article: () => import("./article/article.ts"),
  content: () => import("./content/content.ts"),
  document: () => import("./document/document.ts"),
  events: () => import("./events/events.ts"),
  index: () => import("./index/index.ts"),
  keywords: () => import("./topic/keywords.ts"),
  posts: () => import("./content/posts.ts"),
  stock: () => import("./stock/stock.ts"),
  websearch: () => import("./websearch/websearch.ts"),
};
