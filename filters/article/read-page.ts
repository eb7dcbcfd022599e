import type { Element, ParentNode } from "domhandler";
import type { FilterInput } from "../../engine/contracts/filter-thread.ts";
import { authorOf } from "./author.ts";
import type { Body } from "./body.ts";
import { bylineOf } from "./byline.ts";
import { isArticle } from "./is-article.ts";
import { ownKeywords } from "./keywords.ts";
import { nextPageOf } from "./next-page.ts";
import type { Outline } from "../outline/lines.ts";
import { hasStamp, publishedDate } from "./published.ts";
import { htmlOfBody, textOfBody } from "./render.ts";
import { sourceOf } from "./source.ts";
import { type Survey, surveyOf } from "./survey.ts";
import { declaredTitle } from "./title.ts";
import type { Calendar } from "./written-date.ts";

/** An article, or as much of it as has been read. It is JSON, so that it can travel with a request. */
export type Story = {
  title: string | null;
  body: string;
  html: string;
  author: string | null;
  source: string | null;
  date: string | null;
  /** The date was counted from the clock, as in "3 hours ago". */
  isRelative?: boolean;
  keywords: string[];
};

export function isChinese(text: string): boolean {
  const opening = text.slice(0, 2000);
  const count = (script: RegExp): number => opening.match(script)?.length ?? 0;
  return count(/[\u4e00-\u9fff]/g) > opening.length * 0.15 + count(/[\u3040-\u30ff]/g) * 3;
}

export function calendarOf({ now, timezone }: FilterInput, { boxes }: Outline): Calendar {
  const html = boxes.slice(0, 3).find(({ tag }) => tag === "html")?.node as Element | undefined;
  return { now: now.getTime(), timezone, language: html?.attribs.lang?.toLowerCase() ?? "" };
}

export const titleOf = ({ headline, metadata }: Survey): string | null =>
  headline?.text ?? declaredTitle(metadata) ?? null;

/** The story around a body, and whether the page presents it as an article. */
export function storyOf(input: FilterInput, survey: Survey, body: Body): { story: Story; isAnnounced: boolean } {
  const { outline, metadata, headline } = survey;
  const text = textOfBody(body);
  const byline = bylineOf(outline, body, headline?.line);
  const chinese = isChinese(text);
  const calendar = calendarOf(input, outline);
  const { date, isRelative } = publishedDate(metadata, byline, input.url, chinese, calendar);
  const isDated =
    !!headline &&
    !!date &&
    hasStamp(
      byline.head.filter(({ index }) => Math.abs(index - headline.line.index) <= 4),
      calendar,
    );
  const story = {
    title: titleOf(survey),
    body: text,
    html: htmlOfBody(body, outline, (link) => input.resolve(link)),
    author: authorOf(metadata, byline, chinese) ?? null,
    source: sourceOf(metadata, byline, chinese) ?? null,
    date: date ?? null,
    isRelative,
    keywords: ownKeywords(metadata, [...byline.headBoxes, ...byline.footBoxes]),
  };
  return { story, isAnnounced: metadata.declaresArticle || isDated };
}

/** The article on one page, if there is one. A further page of an article needs less to count. */
export function readPage(
  input: FilterInput,
  isFurther: boolean,
): { story: Story; next: string | undefined } | undefined {
  const survey = surveyOf(input.$.root()[0] as ParentNode);
  const { outline, body, headline } = survey;
  if (!body) return undefined;
  const { story, isAnnounced } = storyOf(input, survey, body);
  if (!isArticle(outline, body, { isAnnounced: isAnnounced || isFurther, headline: headline?.line })) return undefined;
  return { story, next: nextPageOf(outline, input, { isFurther }) };
}
