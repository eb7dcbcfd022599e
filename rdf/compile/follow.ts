import type { FilterPlan } from "../plan.ts";
import type { RuleElement } from "../read.ts";
import type * as schema from "../schema.ts";
import type { Context } from "./context.ts";
import { finite } from "./paging.ts";

export const DEFAULT_TOPIC_PAGES = 100;

export function compileFollow(
  context: Context,
  element: RuleElement<typeof schema.follow>,
  hasPager: boolean,
): FilterPlan["follow"] {
  const { report } = context;
  const given = element.given("css");
  // A link's address is what is followed in any case, and a pager is written so too.
  const css = given && { ...given, value: given.value.replace(/(?<=\S)\s*@href$/, "") };
  context.checkSyntax("css", css);
  const follow = { css: css?.value, regex: element.get("regex"), depth: finite(element.get("depth")) };
  const topic = element.given("topic");
  if (!topic) {
    for (const name of ["count", "offtopic"] as const)
      if (element.has(name) && !element.has("topic"))
        report.error(element.where(name), "conflict", `${name} goes with a topic`, 'add topic="…"');
    return follow;
  }
  const keywords = topic.value
    .split(/[,;，；、\n]/)
    .map((keyword) => keyword.trim())
    .filter((keyword) => /[\p{L}\p{N}]/u.test(keyword));
  if (keywords.length === 0)
    report.error(topic.at, "bad-value", "the topic has no word", 'write keywords, such as "solar power, 光伏"');
  if (hasPager)
    report.error(topic.at, "conflict", "a crawl with a topic chooses its own pages", "remove the <page>, or the topic");
  const count = element.get("count") ?? DEFAULT_TOPIC_PAGES;
  return { ...follow, topic: { keywords, count, dropsOffTopic: element.get("offtopic") === "drop" } };
}
