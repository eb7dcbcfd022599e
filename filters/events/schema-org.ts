import type { Element } from "domhandler";
import type { Json } from "../../engine/values.ts";
import { isElement, walk } from "../html/nodes.ts";
import { textOfMarkup, textOfNode } from "../html/text.ts";
import { readJson } from "../keys/json.ts";
import { groupBy } from "../structure/runs.ts";
import { type DayNumber, fieldsOf, resolveDay } from "./days.ts";
import type { FoundEvent } from "./found-event.ts";
import type { EventPage } from "./page.ts";
import { keyOf, likeness } from "./text.ts";
import { readTimes } from "./time-reader.ts";

type Item = Record<string, Json>;

const MAX_RIVALS = 50;
const isItem = (value: Json | undefined): value is Item =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The events in a page's JSON-LD and microdata that the page does not contradict. */
export function schemaEvents(page: EventPage): FoundEvent[] {
  const items = page.data.flatMap((element) =>
    element.name === "script" ? eventItems(element) : [microdataItem(element)],
  );
  const events = items.flatMap((item) => eventOf(page, item));
  if (events.length === 0) return [];
  const shownDays = new Set(page.clues.flatMap(({ days }) => days.map(({ month, day }) => `${month} ${day}`)));
  const shownTexts = new Set(
    [page.title, ...page.clues.map(({ text }) => text)].map((text) => keyOf(text.slice(0, 300))),
  );
  const allText = events.length <= MAX_RIVALS ? [...shownTexts].join("") : "";
  const isBlank = page.clues.length < 10;
  return events.filter(({ name, day }) => {
    const isNamed =
      shownTexts.has(keyOf(name)) || allText.includes(keyOf(name).slice(0, 20)) || likeness(name, page.title) > 0.5;
    const fields = fieldsOf(day);
    return (isNamed || isBlank) && (shownDays.size === 0 || shownDays.has(`${fields.month} ${fields.day}`));
  });
}

/** Fills the gaps of the events read from the page. What the page shows wins: marked-up times are often in UTC. */
export function withSchema(
  events: FoundEvent[],
  marked: FoundEvent[],
): { merged: FoundEvent[]; unmatched: FoundEvent[] } {
  const byDay = groupBy(marked, ({ day }) => day);
  const used = new Set<FoundEvent>();
  const merged = events.map((event) => {
    const rivals = byDay.get(event.day) ?? [];
    const isAlike = ({ name }: FoundEvent): boolean =>
      likeness(name, event.name) >= 0.5 || keyOf(name).includes(keyOf(event.name));
    const at = rivals.slice(0, MAX_RIVALS).findIndex(isAlike);
    const [twin] = at < 0 ? [] : rivals.splice(at, 1);
    if (!twin) return event;
    used.add(twin);
    const agrees = event.time === undefined || event.time === twin.time;
    const end = event.endDay === undefined && agrees ? { endDay: twin.endDay, endTime: twin.endTime } : {};
    return {
      ...event,
      ...end,
      time: event.time ?? twin.time,
      place: event.place ?? twin.place,
      url: event.url ?? twin.url,
    };
  });
  return { merged, unmatched: marked.filter((event) => !used.has(event)) };
}

function eventItems(script: Element): Item[] {
  const [source] = script.children;
  const queue = [source && "data" in source ? (readJson(source.data) ?? null) : null];
  const items: Item[] = [];
  for (const value of queue) {
    const types = isItem(value) ? [value["@type"]].flat() : [];
    const isEvent = types.some((type) => typeof type === "string" && /(?:Event|Festival)$/.test(type));
    if (isItem(value) && isEvent && value.startDate) items.push(value);
    else if (typeof value === "object" && value) for (const inner of Object.values(value)) queue.push(inner);
  }
  return items;
}

function microdataItem(scope: Element, depth = 0): Item {
  const item: Item = {};
  walk(scope, (node) => {
    if (!isElement(node)) return false;
    const { itemprop, content, datetime, href } = node.attribs;
    const isScope = "itemscope" in node.attribs;
    for (const name of itemprop?.split(" ") ?? []) {
      if (!/^(?:name|startDate|endDate|location|url|address|streetAddress)$/.test(name)) continue;
      item[name] ??=
        isScope && depth < 2
          ? microdataItem(node, depth + 1)
          : (content ?? datetime ?? (name === "url" ? href : undefined) ?? textOfNode(node));
    }
    return !isScope;
  });
  return item;
}

/** A property's text, or the name of the thing that it holds. */
function textOf(value: Json | undefined, depth = 0): string {
  if (typeof value === "string") return textOfMarkup(value.slice(0, 1000));
  if (!value || typeof value !== "object" || depth > 3) return "";
  return textOf(
    Array.isArray(value) ? value[0] : value.name || value["@value"] || value.streetAddress || value.address,
    depth + 1,
  );
}

function momentOf(page: EventPage, value: Json | undefined): { day: DayNumber; time?: number } | undefined {
  const { days, rest } = page.reader.read(textOf(value).replace(/(?<=:\d\d)(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)$/, ""));
  // Midnight, and the minute before it, stand for a whole day.
  const time = readTimes(rest, false).find(({ minutes }) => minutes > 0 && minutes < 1439)?.minutes;
  return days[0] && { day: resolveDay(days[0], page.today), time };
}

function eventOf(page: EventPage, item: Item): FoundEvent[] {
  const [name, start, end] = [textOf(item.name), momentOf(page, item.startDate), momentOf(page, item.endDate)];
  if (!name || !start) return [];
  const lasts = end && (end.day > start.day || (end.day === start.day && (end.time ?? 0) > (start.time ?? 0)));
  const url = (typeof item.url === "string" && page.resolve(item.url)) || undefined;
  return [
    {
      name,
      ...start,
      ...(lasts ? { endDay: end.day, endTime: end.time } : {}),
      place: textOf(item.location) || undefined,
      url,
      found: "schema",
    },
  ];
}
