import type { Element } from "domhandler";
import type { FilterInput } from "../../engine/contracts/filter-thread.ts";
import { textOfBox } from "../article/credits.ts";
import { closest, contains } from "../outline/boxes.ts";
import { type LineBox, collapse, isHeading, sizeOf, spaced } from "../outline/lines.ts";
import { type Calendar, dateIn } from "../article/written-date.ts";
import { loadedAttributes } from "../html/pictures.ts";
import { groupBy } from "../outline/runs.ts";
import { isWithin, linesIn, type Part, Totals } from "./features/layout.ts";
import { hasStamp } from "./features/text.ts";
import { shownPrice } from "./product.ts";
import type { ScoredPage } from "./scored-page.ts";

export type Item = {
  title: string;
  url: string | null;
  summary: string | null;
  date: string | null;
  price: number | null;
  currency: string | null;
  image: string | null;
};

const MIN_ITEMS = 3;
const MAX_LINES = 40;
/** A grid of products is what a page lists even where the model prefers its introduction. */
const LEAST_SCORE = 0.1;
/** One long text must not outweigh many entries. */
const MAX_WEIGHT = 250;

const attributesOf = ({ node }: LineBox): Record<string, string> => (node as Element).attribs;
const isLink = (box: LineBox): boolean => box.tag === "a" && !/^(?:#|javascript:|$)/.test(attributesOf(box).href ?? "");
const isFrame = (part: Part): boolean =>
  (["nav", "footer", "aside", "filter", "dialog", "hidden"] as const).some((mark) => isWithin(part, mark, 0.3));

/** The elements that are marked up alike, each have a link, and together hold the most content. */
function findEntries({ layout: { parts, lines, totals }, outline: { boxes }, scores }: ScoredPage): LineBox[] {
  const content = new Totals(lines.length, (i) => (lines[i]?.size ?? 0) * Math.max(scores[i] ?? 0, LEAST_SCORE));
  const links = new Totals(boxes.length, (i) => Number(isLink(boxes[i] as LineBox)));
  const candidates = parts.filter((part) => {
    const { box } = part;
    return (
      linesIn(box) > 0 &&
      linesIn(box) <= MAX_LINES &&
      box.tag !== "p" &&
      links.between(box.index, box.endIndex) > 0 &&
      !isFrame(part)
    );
  });
  let best = { entries: [] as LineBox[], weight: 0 };
  for (const alike of groupBy(candidates, ({ path }) => path).values()) {
    if (alike.length < MIN_ITEMS) continue;
    const entries = alike.map(({ box }) => box);
    const weight = entries.reduce(
      (sum, box) => sum + Math.min(content.in(box), MAX_WEIGHT) * (totals.prices.in(box) > 0 ? 2 : 1),
      0,
    );
    // A row of a grid holds the same text as its cells, which come later.
    if (weight > best.weight * (entries.length > best.entries.length * 1.5 ? 0.9 : 1)) best = { entries, weight };
  }
  return best.entries;
}

/** The elements that may hold an entry's title, the likeliest first. */
function labelsIn(inside: LineBox[]): { box: LineBox; text: string }[] {
  const short = inside.filter((box) => box.size > 0 && linesIn(box) <= 1).sort((a, b) => b.size - a.size);
  return [
    ...inside.filter((box) => isHeading(box) && box.size > 0).sort((a, b) => b.size - a.size),
    ...short.filter((box) => /title|name|headline/i.test(attributesOf(box).class ?? "")),
    ...short.filter(isLink),
  ]
    .slice(0, 6)
    .map((box) => ({ box, text: collapse(textOfBox(box)) }));
}

function itemOf(
  entry: LineBox,
  label: LineBox | undefined,
  { outline }: ScoredPage,
  input: FilterInput,
  calendar: Calendar,
): Item {
  const inside = outline.boxes.slice(entry.index, entry.endIndex);
  const lines = outline.lines
    .slice(entry.first, entry.end)
    .filter(({ inner }) => !closest(inner, ({ hint }) => hint === "hidden", 2));
  const links = inside.filter(isLink);
  const ownLine = lines.find(({ inner, size }) => label && contains(label, inner) && size === label.size);
  const title =
    ownLine?.text ??
    (label ? collapse(textOfBox(label)) : ((lines.find(({ size }) => size > 12) ?? lines[0])?.text ?? ""));
  const link = links.find((box) => label && box.index < label.endIndex && label.index < box.endIndex) ?? links[0];
  const summary = lines
    .filter(({ text, prose }) => prose + sizeOf(text) >= 80 && !text.includes(title))
    .map(({ text }) => text);
  const stamps = [
    ...inside.flatMap((box) => attributesOf(box).datetime ?? []),
    ...lines
      .filter((line) => hasStamp(line) && !summary.includes(line.text))
      .map((line) => spaced(line).replace(title, "")),
  ];
  const picture = inside.find(({ tag }) => tag === "img");
  const { price = null, currency = null } =
    shownPrice(
      lines.filter(({ text }) => text !== title && !summary.includes(text)),
      { url: input.url, language: calendar.language },
    ) ?? {};
  const addressOf = (written: string | undefined): string | null => (written ? input.resolve(written) : null);
  return {
    title,
    url: addressOf(link && attributesOf(link).href),
    summary: summary.join("\n") || null,
    date: stamps.map((text) => dateIn(text, calendar)).find(Boolean) ?? null,
    price,
    currency,
    image: addressOf(picture && loadedAttributes(picture.node as Element).src),
  };
}

/** The entries of a page's main list, each once. */
export function itemsOf(page: ScoredPage, input: FilterInput, calendar: Calendar): Item[] {
  const entries = findEntries(page);
  const labels = entries.map(({ index, endIndex }) => labelsIn(page.outline.boxes.slice(index, endIndex)));
  // What many entries say, such as "Quick view", is not their title.
  const uses = groupBy(
    labels.flatMap((own) => [...new Set(own.map(({ text }) => text))]),
    (text) => text,
  );
  const isOwn = ({ text }: { text: string }): boolean =>
    (uses.get(text)?.length ?? 0) <= Math.max(2, entries.length / 3);
  const items = entries.map((entry, i) => itemOf(entry, labels[i]?.find(isOwn)?.box, page, input, calendar));
  return [...groupBy(items, ({ title, url }) => `${url} ${title}`).values()].flatMap(([item]) =>
    item?.title ? item : [],
  );
}
