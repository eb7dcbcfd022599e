import type { Element, ParentNode } from "domhandler";
import type { FilterInput } from "../../engine/contracts/filter-thread.ts";
import { authorOf } from "./author.ts";
import { selectBody } from "./body.ts";
import { bylineOf } from "./byline.ts";
import { clearParagraphs, findContainer, markTeasers } from "./container.ts";
import { isArticle } from "./is-article.ts";
import { ownKeywords } from "./keywords.ts";
import { Metadata } from "./metadata.ts";
import { nextPageOf } from "./next-page.ts";
import { type Outline, outlineOf } from "./outline.ts";
import { hasStamp, publishedDate } from "./published.ts";
import { htmlOfBody, textOfBody } from "./render.ts";
import { sourceOf } from "./source.ts";
import { chooseHeadline, declaredTitle, matchHeadline } from "./title.ts";

/** An article, or as much of it as has been read. It is JSON, so that it can travel with a request. */
export type Story = {
  title: string | null;
  body: string;
  html: string;
  author: string | null;
  source: string | null;
  date: string | null;
  keywords: string[];
};

export function isChinese(text: string): boolean {
  const opening = text.slice(0, 2000);
  const count = (script: RegExp): number => opening.match(script)?.length ?? 0;
  return count(/[\u4e00-\u9fff]/g) > opening.length * 0.15 + count(/[\u3040-\u30ff]/g) * 3;
}

function languageOf({ boxes }: Outline): string {
  const html = boxes.slice(0, 3).find(({ name }) => name === "html")?.node as Element | undefined;
  return html?.attribs.lang?.toLowerCase() ?? "";
}

/** The article on one page, if there is one. A further page of an article needs less to count. */
export function readPage(
  input: FilterInput,
  isFurther: boolean,
): { story: Story; next: string | undefined } | undefined {
  const outline = outlineOf(input.$.root()[0] as ParentNode);
  const metadata = new Metadata(outline.declarations);
  const resolve = (link: string): string | null => input.resolve(link);
  markTeasers(outline);
  clearParagraphs(outline);
  const matched = matchHeadline(outline, metadata);
  const container = findContainer(outline, matched?.line);
  if (!container) return undefined;
  const start =
    outline.lines.slice(container.firstLine, container.endLine).find(({ prose }) => prose >= 80)?.index ??
    container.firstLine;
  const headline = chooseHeadline(outline, metadata, matched, start);
  const body = selectBody(outline, container, headline?.line);
  const text = textOfBody(body);
  const byline = bylineOf(outline, body, headline?.line);
  const chinese = isChinese(text);
  const calendar = { now: input.now.getTime(), timezone: input.timezone, language: languageOf(outline) };
  const date = publishedDate(metadata, byline, input.url, chinese, calendar);
  const isDated =
    !!headline &&
    !!date &&
    hasStamp(
      byline.head.filter(({ index }) => Math.abs(index - headline.line.index) <= 4),
      calendar,
    );
  const isAnnounced = isFurther || metadata.declaresArticle || isDated;
  if (!isArticle(outline, body, { isAnnounced, headline: headline?.line })) return undefined;
  const story = {
    title: headline?.text ?? declaredTitle(metadata) ?? null,
    body: text,
    html: htmlOfBody(body, outline, resolve),
    author: authorOf(metadata, byline, chinese) ?? null,
    source: sourceOf(metadata, byline, chinese) ?? null,
    date: date ?? null,
    keywords: ownKeywords(metadata, [...byline.headBoxes, ...byline.footBoxes]),
  };
  return { story, next: nextPageOf(outline, input.url, resolve, isFurther) };
}
