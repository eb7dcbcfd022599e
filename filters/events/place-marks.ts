// What the markup around a text says about its being a place.
import type { ChildNode, Element } from "domhandler";
import { isElement, walk } from "../html/nodes.ts";
import { closest } from "../outline/boxes.ts";
import { type LeafBox, sizeOf } from "../outline/leaves.ts";
import { type Clue, linkOf } from "./clue.ts";
import type { EventPage } from "./page.ts";

const PLACE_NAME =
  /venue|location|spielst(?:ae|ä)tte|(?:veranstaltungs|spiel|stand)ort|(?<![a-z])(?:place(?!-(?:items|content|self))|ort|loc|room|raum|saal|where|addr|address|adresse|stage|hall|building|branch|lieu|lugar|luogo|locatie|didian|dizhi)(?![a-z])/i;
const PLACE_ICON =
  /marker|map-?pin|location|dizhi|didian|weizhi|dingwei|地[点址點]|(?<![a-z])(?:place|pin|map|geo|addr|address|venue|ort)(?![a-z])/i;
const PLACE_LINK =
  /\/(?:venues?|locations?|places?|orte?|spielorte?|spielstaetten?)\/.|maps\.|\/maps\b|openstreetmap|amap\.com|map\.baidu/i;
export const MAP_BUTTON =
  /^\W*(?:(?:view|show|see|open|get|google)(?: on| in)? )*(?:maps?|directions|karte|anfahrt|lageplan|(?:查看)?地[图圖])\W*$/i;
const NAMING_ATTRIBUTE = /^(?:class|id|itemprop|data-(?:hook|test-?id|label|title|th|field|cy))$/;
const ICON_ATTRIBUTE = /^(?:class|src|alt|title|aria-label|data-icon|icon|name|(?:xlink:)?href)$/;
const MAX_MARKED_LEAVES = 4;

/** The values of some attributes, with `eventPlace` and `event_place` as two words. */
const namesIn = (attributes: Record<string, string>, wanted: RegExp): string =>
  Object.entries(attributes)
    .flatMap(([name, value]) => (wanted.test(name) && !value.startsWith("data:") ? [value.slice(-200)] : []))
    .join(" ")
    .replace(/(?<=[a-z])(?=[A-Z])|_/g, "-");

function isPlaceIcon(element: Element): boolean {
  let names = namesIn(element.attribs, ICON_ATTRIBUTE);
  // Icon fonts draw a word, and sprites are named inside the picture.
  walk(element, (node) => {
    if (isElement(node)) names += node.name === "use" ? ` ${namesIn(node.attribs, ICON_ATTRIBUTE)}` : "";
    else if ("data" in node) names += ` ${node.data.trim().slice(0, 20)}`;
    return names.length < 500;
  });
  return PLACE_ICON.test(names.replace(/\S*\//g, ""));
}

const isBlank = (node: ChildNode): boolean => !isElement(node) && !(node.nodeType === 3 && node.data.trim());
const isPicture = ({ name, attribs }: Element): boolean => name === "svg" || /material-/.test(attribs.class ?? "");

/** Whether a box opens with an icon for places, or follows one. */
function hasIcon({ element }: LeafBox): boolean {
  let before = element?.prev;
  while (before && isBlank(before)) before = before.prev;
  return [element?.children.find((node) => !isBlank(node)), before].some(
    (node) => node && isElement(node) && isPicture(node) && isPlaceIcon(node),
  );
}

/** The texts that a class name, an attribute or an icon marks as a place: the end of each, by its first leaf. */
export function markedLeaves({ boxes }: EventPage): Map<number, number> {
  const marked = new Map<number, number>();
  for (const box of boxes) {
    const { element, first, tag } = box;
    if (!element || sizeOf(box) > MAX_MARKED_LEAVES) continue;
    const isMarked =
      sizeOf(box) === 0
        ? first < (box.parent?.parent?.end ?? 0) &&
          (hasIcon(box) || (element.children.length < 2 && isPlaceIcon(element)))
        : tag === "address" || PLACE_NAME.test(namesIn(box.attributes, NAMING_ATTRIBUTE)) || hasIcon(box);
    if (isMarked) marked.set(first, Math.max(box.end, marked.get(first) ?? 0));
  }
  return marked;
}

/** The places in `data-venue` and in links that add an event to a calendar, by the first leaf of their element. */
export function unseenPlaces({ boxes }: EventPage): Map<number, string> {
  const places = new Map<number, string>();
  for (const box of boxes) {
    const { href = "", "data-venue": venue, "data-location": location } = box.attributes;
    const query = /calendar.*?\?(.*)/i.exec(href.slice(0, 3000))?.[1];
    const text = (venue ?? location ?? (query && new URLSearchParams(query).get("location")))?.trim();
    // Anything else is an id or a slug.
    if (
      text &&
      sizeOf(box) > 0 &&
      /^[\p{Lu}\p{Lo}\d].*\p{L}/u.test(text) &&
      text.length < 160 &&
      (!query || /[?&](?:dates|startdt|st)=/.test(href) || /TEMPLATE/.test(href))
    )
      places.set(box.first, text);
  }
  return places;
}

/** The choices of a filter by venue. */
export function offeredPlaces({ selects }: EventPage): string[] {
  const names: string[] = [];
  for (const select of selects.filter(({ attribs }) =>
    PLACE_NAME.test(`${attribs.name} ${namesIn(attribs, NAMING_ATTRIBUTE)}`),
  ))
    walk(select, (node) => {
      if (node.nodeType === 3) names.push(node.data);
      return true;
    });
  return names;
}

/** Whether a text leads to a map or a venue's page, or has such a link behind it. */
export function isMapped({ clues }: EventPage, clue: Clue): boolean {
  const next = clues[clue.index + 1];
  return (
    PLACE_LINK.test(linkOf(clue)?.attributes.href ?? "") ||
    (next?.line === clue.line && MAP_BUTTON.test(next.text)) ||
    closest(clue.box, ({ tag }) => tag === "address", 2) !== undefined
  );
}
