import type { FilterClass } from "../engine/contracts/filter-thread.ts";

/** The classes that `class="name"` finds. Each is loaded on first use, so a plain crawl pays for none. */
export const BUILT_INS: Record<string, () => Promise<{ default: FilterClass }>> = {
  article: () => import("../filters/article/article.ts"),
  content: () => import("../filters/content/content.ts"),
  document: () => import("../filters/document/document.ts"),
  events: () => import("../filters/events/events.ts"),
  index: () => import("../filters/index/index.ts"),
  keywords: () => import("../filters/topic/keywords.ts"),
  posts: () => import("../filters/content/posts.ts"),
  stock: () => import("../filters/stock/stock.ts"),
  websearch: () => import("../filters/websearch/websearch.ts"),
};
