import type { Element } from "domhandler";
import { readDate } from "../../dates/read-date.ts";
import { type Byline, withValues } from "./byline.ts";
import type { Metadata } from "./metadata.ts";
import type { LineBox, Line } from "../outline/lines.ts";
import { type Calendar, dateIn, dayInAddress, machineDate } from "./written-date.ts";

const PUBLISHED_TAGS =
  "article:published_time datepublished pubdate publishdate publish_date publish-date published_time og:published_time " +
  "citation_publication_date citation_date parsely-pub-date sailthru.date dc.date.issued dcterms.issued " +
  "dcterms.created dc.date dcterms.date date og:release_date firstpublishedtime";
/** Publishing systems have many more names for it. */
const OTHER_PUBLISHED_TAG =
  /^(?!.*(?:publisher|modif|updat|expir))(?:.*(?:publi[sc]|pub.?(?:date|time))|.*date.?created)/;
const MODIFIED_TAGS = "article:modified_time datemodified og:updated_time last-modified";
const RELATIVE =
  /\d+\s?(?:秒|分钟|小时|天|周|个月|年)前|[昨前今]天\s?\d\d?:\d\d|\b(?:\d+|an?) (?:min(?:ute)?|hour|day|week|month|year)s? ago|\b(?:yester|to)day(?:,| at)? \d\d?:\d\d(?: ?[ap]m)?|(?<![\d-])\d\d?[-月]\d\d?日? \d\d:\d\d/i;
const EVENT = /(?:讲座|报告|会议|活动|报名|截止|考试|开标)(?:时间|日期)|今天是/;
const UPDATED = /updated|modified|edited|aktualisiert|更新|修改|最新/i;

/** A date inside a sentence is what the article is about. */
const stamps = (lines: Line[]): string[] =>
  withValues(lines).filter((text) => !/[，。]/.test(text) || /(?:作者|来源|发布时间|浏览)\s?[:：]/.test(text));
const dayNumber = (date = ""): number => Date.parse(date.slice(0, 10)) / 86_400_000;

/** A date may be set as two or three short lines. */
function badges(lines: Line[]): string[] {
  return lines.flatMap((line, i) => {
    const parts = lines.slice(i, i + 3).filter(({ index, size }, at) => size <= 10 && index === line.index + at);
    return parts.length > 1 ? parts.map(({ text }) => text).join(" ") : [];
  });
}

function attributesOf(boxes: LineBox[]): string[] {
  return boxes.flatMap(({ node }) => {
    const { datetime, content, title, itemprop = "", class: names = "" } = (node as Element).attribs;
    if (UPDATED.test(itemprop + names) && !/published/i.test(itemprop + names)) return [];
    return datetime ?? (/published|date|time/i.test(itemprop + names) ? (content ?? title ?? []) : []);
  });
}

/** A time in a text that is counted from now, or that leaves out the year. */
export function relativeDate(text: string, calendar: Calendar): string | undefined {
  const written = RELATIVE.exec(text)?.[0];
  const date = written && readDate(written, calendar).value;
  return typeof date === "string" ? date : undefined;
}

/** Whether some lines show a date, outside a sentence. */
export function hasStamp(lines: Line[], calendar: Calendar): boolean {
  // A date beside a long link belongs to a list.
  return stamps(lines.filter(({ linkSize, size }) => linkSize < 30 || linkSize < size / 2)).some(
    (text) => dateIn(text, calendar) !== undefined || RELATIVE.test(text),
  );
}

/** When an article was published. A date of change is the last resort. */
export function publishedDate(
  metadata: Metadata,
  byline: Byline,
  url: string,
  isChinese: boolean,
  calendar: Calendar,
): { date: string | undefined; isRelative: boolean } {
  const first = (texts: string[], read = dateIn): string | undefined => {
    for (const text of texts) {
      const date = read(text, calendar);
      if (date) return date;
    }
    return undefined;
  };

  const [head, foot] = [stamps(byline.head), stamps(byline.foot)];
  const factSheet = stamps(byline.above);
  const afterLabel = (texts: string[]): string[] =>
    texts.flatMap(
      (text) =>
        /(?:发[布表稿]|發[布佈表])(?:时间|日期|時間|于).*|(?:published|posted|veröffentlicht).*/i.exec(text)?.[0] ?? [],
    );
  // The opening lines of a notice give the date of its event, and a banner may give today's.
  const outsideText = stamps(byline.head.filter((line) => !byline.opening.includes(line))).filter(
    (text) => !UPDATED.test(text) && !text.includes("今天是"),
  );
  const shown = first([...afterLabel([...head, ...factSheet]), ...outsideText]);
  const declared = first(
    [...metadata.linked("datePublished"), ...metadata.tags(PUBLISHED_TAGS), ...attributesOf(byline.headBoxes)],
    machineDate,
  );
  // Metadata is often in UTC, where an evening's article has tomorrow's date.
  const isUtcDay =
    !calendar.timezone && !!declared?.includes("T") && Math.abs(dayNumber(declared) - dayNumber(shown)) === 1;
  const inAddresses = [url, ...metadata.addresses].map(dayInAddress);
  const stated =
    // Chinese systems often stamp their tags with the time at which the file was last generated.
    (isChinese ? shown : undefined) ??
    (isUtcDay ? shown : declared) ??
    shown ??
    first([...afterLabel(foot), ...head.filter((text) => !EVENT.test(text)), ...badges(byline.head), ...inAddresses]) ??
    first([...metadata.tagsLike(OTHER_PUBLISHED_TAG), ...metadata.inScripts("datePublished")], machineDate) ??
    first(attributesOf(byline.footBoxes), machineDate) ??
    first(foot);
  const relative = stated ? undefined : first(head, relativeDate);
  const changed = [
    ...metadata.linked("dateCreated"),
    ...metadata.linked("dateModified"),
    ...metadata.tags(MODIFIED_TAGS),
  ];
  return { date: stated ?? relative ?? first(changed, machineDate), isRelative: !!relative };
}
