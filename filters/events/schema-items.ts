// The events in a page's JSON-LD and microdata, as plain objects.
import type { Element } from "domhandler";
import type { Json } from "../../engine/values.ts";
import { isElement, walk } from "../html/nodes.ts";
import { textOfMarkup, textOfNode } from "../html/text.ts";
import { readJson } from "../keys/json.ts";

type Item = Record<string, Json>;

/** An event with its references followed, and with what it inherits from the event that it is part of. */
export interface SchemaItem {
  name: string;
  start: string;
  end: string;
  place: string;
  status: string;
  url: string;
  /** The name of the event that it is a `subEvent` of. */
  partOf?: string;
}

const MAX_DEPTH = 4;
const EVENT_TYPE = /(?:Event|Festival|EventSeries|Hackathon|CourseInstance)$/;
const PROPERTY = /^(?:name|startDate|endDate|location|url|address|streetAddress|eventStatus|subEvents?)$/;

const isItem = (value: Json | undefined): value is Item =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : value ? [value] : []);
const hasType = (item: Item, type: RegExp): boolean =>
  listOf(item["@type"]).some((each) => typeof each === "string" && type.test(each));

/** `elements` are the page's JSON-LD scripts and microdata events. A reference may lead from one script to another. */
export function schemaItems(elements: Element[]): SchemaItem[] {
  const nodes = objectsIn(elements.map(dataOf));
  const byId = new Map<Json | undefined, Item>();
  for (const node of nodes) if (node["@id"]) byId.set(node["@id"], Object.assign(byId.get(node["@id"]) ?? {}, node));
  const follow = (value: Json | undefined): Json | undefined => byId.get(isItem(value) ? value["@id"] : value) ?? value;

  /** A property's text, or the name of the thing that it holds. Of a hall and a stream, the hall is the place. */
  function textOf(written: Json | undefined, depth = 0): string {
    const values = listOf(written).slice(0, 10).map(follow);
    const value = values.find((each) => !isItem(each) || !hasType(each, /VirtualLocation$/)) ?? values[0];
    if (typeof value === "string") return textOfMarkup(value.slice(0, 1000));
    if (!isItem(value) || depth > MAX_DEPTH) return "";
    const text = value.name || value["@value"] || value.streetAddress || value.address || value.addressLocality;
    return textOf(text, depth + 1) || (hasType(value, /VirtualLocation$/) ? "Online" : "");
  }

  const events = new Set(nodes.filter((node) => hasType(node, EVENT_TYPE)).map((node) => follow(node) as Item));
  const parents = new Map<Item, Item>();
  for (const event of events) {
    const [parent] = listOf(event.superEvent).map(follow).filter(isItem);
    if (parent) parents.set(event, parent);
    for (const part of listOf(event.subEvent ?? event.subEvents)
      .map(follow)
      .filter(isItem)) {
      parents.set(part, event);
      events.add(part);
    }
  }
  function inherited(event: Item | undefined, read: (event: Item) => string, depth = 0): string {
    return event && depth <= MAX_DEPTH ? read(event) || inherited(parents.get(event), read, depth + 1) : "";
  }
  const nameOf = (event: Item | undefined): string => inherited(event, ({ name }) => textOf(name));
  // An event whose parts have its own name is a run of showings, and no event besides them.
  const runs = new Set(
    [...parents].filter(([part, whole]) => part.startDate && nameOf(part) === nameOf(whole)).map(([, whole]) => whole),
  );
  return [...events]
    .filter((event) => !runs.has(event))
    .map((event) => ({
      name: nameOf(event),
      start: textOf(event.startDate),
      end: textOf(event.endDate),
      place: inherited(event, ({ location }) => textOf(location)),
      status: inherited(event, ({ eventStatus }) => (eventStatus ? JSON.stringify(eventStatus).slice(0, 200) : "")),
      url: typeof event.url === "string" ? event.url : "",
      partOf: nameOf(parents.get(event)) || undefined,
    }));
}

function dataOf(element: Element): Json {
  const [source] = element.children;
  if (element.name === "script") return (source && "data" in source && readJson(source.data)) || null;
  // A part is read with the event that it is in.
  return /subEvent/.test(element.attribs.itemprop ?? "") ? null : { ...microdataItem(element), "@type": "Event" };
}

function objectsIn(data: Json[]): Item[] {
  const queue = [...data];
  for (const value of queue)
    if (typeof value === "object" && value) for (const inner of Object.values(value)) queue.push(inner);
  return queue.filter(isItem);
}

function microdataItem(scope: Element, depth = 0): Item {
  const item: Record<string, Json[]> = {};
  walk(scope, (node) => {
    if (!isElement(node)) return false;
    const { itemprop, content, datetime, href } = node.attribs;
    const isScope = "itemscope" in node.attribs;
    for (const name of itemprop?.split(" ").filter((each) => PROPERTY.test(each)) ?? [])
      (item[name] ??= []).push(
        isScope && depth < MAX_DEPTH
          ? microdataItem(node, depth + 1)
          : (content ?? datetime ?? (/url|Status/.test(name) ? href : undefined) ?? textOfNode(node)),
      );
    return !isScope;
  });
  return { ...item, url: item.url?.[0] ?? null };
}
