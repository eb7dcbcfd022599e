import type { Element } from "domhandler";
import type { Clock } from "../../engine/time.ts";
import { toDate } from "../keys/dates.ts";
import { type Byline, withValues } from "./byline.ts";
import type { Metadata } from "./metadata.ts";
import type { Box, Line } from "./outline.ts";

const PUBLISHED_TAGS =
  "article:published_time datepublished pubdate publishdate publish_date publish-date published_time og:published_time " +
  "citation_publication_date citation_date parsely-pub-date sailthru.date dc.date.issued dcterms.issued " +
  "dcterms.created dc.date dcterms.date date og:release_date firstpublishedtime";
const MODIFIED_TAGS = "article:modified_time datemodified og:updated_time last-modified";
const MONTHS = "jan|jän feb mar|mär apr ma[yi] jun jul aug sep o[ck]t nov de[cz]".split(" ");
const MONTH = `((?:${MONTHS.join("|")})[a-z]{0,6})\\.?`;
const YEAR_FIRST = /(?<!\d)((?:19|20)\d\d)\s?[-/.年]\s?(\d\d?)\s?[-/.月]\s?(\d\d?)(?:(?!\d)|(?=\d\d:))/;
const DAY_FIRST = new RegExp(`(?<!\\d)(\\d\\d?)(?:\\.|st|nd|rd|th)?[ -](?:of )?${MONTH},?[ -](\\d{4})`, "i");
const MONTH_FIRST = new RegExp(`\\b${MONTH} (\\d\\d?)(?: ?(?:st|nd|rd|th))?,? (\\d{4})`, "i");
const YEAR_LAST = /(?<![\d.])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4})(?!\d)/;
const CLOCK_TIME =
  /^(?:日|,| at| um| -)?\s?T?(\d\d?:\d\d(?::\d\d)?(?:\.\d+)?(?:Z|\s?[+-]\d\d:?\d\d|\s?[ap]\.?m\.?)?(?: [A-Z]{3,4}\b)?)/i;
const RELATIVE =
  /\d+\s?(?:分钟|小时|天)前|[昨前今]天\s?\d\d?:\d\d|\b\d+ (?:minute|hour|day)s? ago|^\d\d-\d\d \d\d:\d\d/;
const EVENT = /(?:讲座|报告|会议|活动|报名|截止|考试|开标)(?:时间|日期)|今天是/;
const UPDATED = /updated|modified|edited|aktualisiert|更新|修改|最新/i;

/** A date inside a sentence is what the article is about. */
const stamps = (lines: Line[]): string[] =>
  withValues(lines).filter((text) => !/[，。]/.test(text) || /(?:作者|来源|发布时间|浏览)\s?[:：]/.test(text));
const dayNumber = (date = ""): number => Date.parse(date.slice(0, 10)) / 86_400_000;
const monthOf = (name = ""): number => MONTHS.findIndex((month) => new RegExp(`^(?:${month})`, "i").test(name)) + 1;

/** The first complete date in a text: year, month, day, and what follows. Running text is too loose for `toDate`. */
function fieldsIn(text: string): [RegExpExecArray, ...(string | number | undefined)[]] | undefined {
  let match;
  if ((match = YEAR_FIRST.exec(text))) return [match, match[1], match[2], match[3]];
  if ((match = DAY_FIRST.exec(text))) return [match, match[3], monthOf(match[2]), match[1]];
  if ((match = MONTH_FIRST.exec(text))) return [match, match[3], monthOf(match[1]), match[2]];
  if (!(match = YEAR_LAST.exec(text))) return undefined;
  const [, a, mark, b, year] = match;
  if (mark === "." || Number(a) > 12 || a === b) return [match, year, b, a];
  return Number(b) > 12 ? [match, year, a, b] : undefined;
}

function dateIn(text: string, clock: Clock): string | undefined {
  const [match, ...fields] = fieldsIn(text) ?? [];
  if (!match || Number(fields[0]) < 1971) return undefined;
  const day = fields.map((field) => String(field).padStart(2, "0")).join("-");
  const time = CLOCK_TIME.exec(text.slice(match.index + match[0].length))?.[1] ?? "";
  const date = toDate(`${day} ${time}`, clock);
  if (typeof date !== "string") return undefined;
  // Unless the task names a zone, the machine's must not move an article to another day than its publisher's.
  return clock.timezone || date.startsWith(day) ? date : day;
}

function machineDate(text: string, clock: Clock): string | undefined {
  const date = /^(?:\d{8}|\d{10}|\d{13}|\w{3} \w{3} \d\d \d\d:.*\d{4})$/.test(text)
    ? toDate(text, clock)
    : dateIn(text, clock);
  return typeof date === "string" ? date : undefined;
}

function attributesOf(boxes: Box[]): string[] {
  return boxes.flatMap(({ node }) => {
    const { datetime, content, title, itemprop = "", class: names = "" } = (node as Element).attribs;
    if (UPDATED.test(itemprop + names) && !/published/i.test(itemprop + names)) return [];
    return datetime ?? (/published|date|time/i.test(itemprop + names) ? (content ?? title ?? []) : []);
  });
}

/** Whether some lines show a date, outside a sentence. */
export function hasStamp(lines: Line[]): boolean {
  // A date beside a long link belongs to a list.
  return stamps(lines.filter(({ linkSize, size }) => linkSize < 30 || linkSize < size / 2)).some(
    (text) => fieldsIn(text) !== undefined || RELATIVE.test(text),
  );
}

/** When an article was published. A date of change is the last resort. */
export function publishedDate(
  metadata: Metadata,
  byline: Byline,
  url: string,
  isChinese: boolean,
  clock: Clock,
): string | undefined {
  const first = (texts: string[], read = dateIn): string | undefined => {
    for (const text of texts) {
      const date = read(text, clock);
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
    !clock.timezone && !!declared?.includes("T") && Math.abs(dayNumber(declared) - dayNumber(shown)) === 1;
  const inAddress = /[/_t-](20\d\d)[/-]?([01]\d)[/-]?([0-3]\d)(?!\d)/.exec(url)?.slice(1).join("-") ?? "";
  const relative = head.flatMap((text) => RELATIVE.exec(text)?.[0] ?? []).map((text) => toDate(text, clock));
  return (
    // Chinese systems often stamp their tags with the time at which the file was last generated.
    (isChinese ? shown : undefined) ??
    (isUtcDay ? shown : declared) ??
    shown ??
    first([...afterLabel(foot), ...head.filter((text) => !EVENT.test(text)), inAddress]) ??
    first(attributesOf(byline.footBoxes), machineDate) ??
    first(foot) ??
    relative.find((date) => typeof date === "string") ??
    first(
      [...metadata.linked("dateCreated"), ...metadata.linked("dateModified"), ...metadata.tags(MODIFIED_TAGS)],
      machineDate,
    )
  );
}
