import type { Element } from "domhandler";
import type { Json } from "../../engine/values.ts";
import { namesOf, wordsOfNames } from "../outline/hints.ts";
import { isA, isThing, listOf, type Metadata, plain, type Thing } from "../article/metadata.ts";
import { closest } from "../outline/boxes.ts";
import type { LineBox, Line, Outline } from "../outline/lines.ts";
import { isElement } from "../html/nodes.ts";
import { textOfNode } from "../html/text.ts";
import { isWithin, type Part } from "./features/layout.ts";
import { amountOf, type Market, type Price, priceIn } from "./prices.ts";
import type { ScoredPage } from "./scored-page.ts";

export type Product = {
  name: string | null;
  price: number | null;
  currency: string | null;
  /** One of schema.org's names, such as `InStock`. */
  availability: string | null;
};

/** A product's fields as one source writes them. */
type Declared = Partial<Record<keyof Product, string>>;

const AVAILABILITIES =
  "InStock OutOfStock SoldOut PreOrder PreSale BackOrder Discontinued LimitedAvailability InStoreOnly OnlineOnly MadeToOrder".split(
    " ",
  );
const SHOWN_AVAILABILITY = {
  OutOfStock:
    /^(?:currently |temporarily )?(?:out of stock|sold out|unavailable|not in stock)|^(?:ausverkauft|nicht (?:mehr )?(?:verfügbar|lieferbar|auf lager))|[无無缺][货貨]|售[罄完]|已下架/i,
  PreOrder: /^(?:pre-?order|vorbestell|[预預][售订購])/i,
  InStock:
    /\bin stock\b|^add to (?:cart|bag|basket)|auf lager|^in den warenkorb|[有现現][货貨]|加入[购購]物[车車]|立即[购購][买買]/i,
};
const FORMER_NAME =
  /\b(?:old|was|compare|strike\w*|line through|original|list price|market|msrp|rrp|saving?s?|shipping)\b/;
/** The words before an amount that is not what the product costs. */
const OTHER_AMOUNT =
  /(?:\b(?:was|rrp|msrp|uvp|statt|list price|save|over|above|shipping|delivery|payments of)|原价|市场价|定价|运费|[满省减券])\W{0,3}[$€£¥￥]?\s?[\d.,]+/gi;
const NEAR_LINES = 40;

const textOf = (value: Json | undefined): string | undefined =>
  typeof value === "number" ? String(value) : (typeof value === "string" && plain(value)) || undefined;
const thingsIn = (value: Json | undefined): Thing[] => listOf(value).filter(isThing);

function fromLinkedData({ things }: Metadata): Declared {
  const product = things.find((thing) => isA(thing, /Product|Book|Vehicle|Car$/) && (thing.offers ?? thing.hasVariant));
  const offers = [product ?? {}, ...thingsIn(product?.hasVariant)]
    .flatMap((variant) => thingsIn(variant.offers))
    .flatMap((offer) => [offer, ...thingsIn(offer.offers)]);
  // A product is to be had if any of its variants is.
  const stocked = offers.find(({ availability }) => availabilityOf(textOf(availability)) === "InStock");
  const priced = [stocked ?? {}, ...offers]
    .flatMap((offer) => [offer, ...thingsIn(offer.priceSpecification).filter(({ priceType }) => !priceType)])
    .find(({ price, lowPrice }) => textOf(price ?? lowPrice));
  return {
    name: textOf(product?.name),
    price: textOf(priced?.price ?? priced?.lowPrice),
    currency: textOf(priced?.priceCurrency),
    availability: textOf((stocked ?? offers.find(({ availability }) => availability))?.availability),
  };
}

function fromMicrodata({ boxes, declarations }: Outline): Declared {
  const elements = [...boxes.slice(1).map(({ node }) => node as Element), ...declarations];
  const scopeOf = (element: Element): Element | undefined => {
    let around = element.parent;
    while (around && !(isElement(around) && around.attribs.itemtype?.endsWith("/Product"))) around = around.parent;
    return around ?? undefined;
  };
  // Later products are those that the page recommends.
  const product = elements.find(({ attribs }) => attribs.itemtype?.endsWith("/Product"));
  const valueOf = (property: RegExp): string | undefined => {
    const found = elements.find(
      (element) => property.test(element.attribs.itemprop ?? "") && scopeOf(element) === product,
    );
    return found && (found.attribs.content ?? found.attribs.href ?? textOfNode(found));
  };
  return {
    price: valueOf(/^(?:price|lowPrice)$/),
    currency: valueOf(/^priceCurrency$/),
    availability: valueOf(/^availability$/),
  };
}

function fromTags(metadata: Metadata): Declared {
  return {
    price: metadata.tags("product:sale_price:amount product:price:amount og:price:amount")[0],
    currency: metadata.tags("product:price:currency og:price:currency")[0],
    availability: metadata.tags("product:availability og:availability")[0],
  };
}

function availabilityOf(written = ""): string | undefined {
  const name = written.replace(/^.*\/|[\s_-]/g, "").toLowerCase();
  return name === "oos" ? "OutOfStock" : AVAILABILITIES.find((known) => known.toLowerCase() === name);
}

const isStruck = ({ name, attribs }: Element): boolean =>
  /^(?:del|s|strike)$/.test(name) || !!attribs.style?.includes("line-through");
const isFormer = (element: Element): boolean => isStruck(element) || FORMER_NAME.test(wordsOfNames(namesOf(element)));

/** The first price in some lines that is not crossed out, a saving or a charge for delivery. */
export function shownPrice(lines: Line[], market: Market): Price | undefined {
  const isCurrent = (node: Element | null, levels: number): boolean =>
    !node ||
    levels === 0 ||
    !isElement(node) ||
    (!isFormer(node) && isCurrent(node.parent as Element | null, levels - 1));
  for (const { text, nodes } of lines) {
    if (text.length > 200 || !priceIn(text, market)) continue;
    const current = nodes.filter(({ parent }) => isCurrent(parent as Element | null, 3));
    // Cents are often raised, with no mark before them.
    const shown = current.map(({ data, parent }) =>
      (parent as Element | null)?.name === "sup" && /^\d\d$/.test(data) ? `.${data}` : data,
    );
    const price = priceIn(
      shown
        .join("")
        .replace(/\s+/g, " ")
        .replace(/(?<=\d) ?\.+ ?(?=\d\d\b)/, ".")
        .replace(OTHER_AMOUNT, ""),
      market,
    );
    if (price?.price) return price;
  }
  return undefined;
}

function shownAvailability(lines: Line[], { boxes }: Outline): string | undefined {
  const [from = 0, to = 0] = [lines[0]?.index, lines.at(-1)?.index];
  const isNear = ({ first, end }: LineBox): boolean => end >= from && first <= to + 1;
  // An outline leaves out the words on buttons.
  const buttons = boxes
    .filter((box) => isNear(box) && !closest(box, ({ hint }) => hint === "hidden" || hint === "teaser", 3))
    .flatMap(
      ({ node }) =>
        node.children.filter((child) => isElement(child) && /^(?:button|input)$/.test(child.name)) as Element[],
    )
    .map((button) => textOfNode(button) || (button.attribs.value ?? ""));
  for (const text of [...lines.filter(({ size }) => size < 60).map((line) => line.text), ...buttons]) {
    const found = Object.entries(SHOWN_AVAILABILITY).find(([, pattern]) => pattern.test(text));
    if (found) return found[0];
  }
  return undefined;
}

/** What the page declares for shops and search engines comes first, then what it shows below its headline. */
export function productOf(
  { outline, metadata, headline, layout }: ScoredPage,
  title: string | null,
  market: Market,
): Product {
  const sources = [fromLinkedData(metadata), fromMicrodata(outline), fromTags(metadata)];
  const top = headline?.line.index ?? 0;
  const near = outline.lines.slice(top, top + NEAR_LINES).filter(({ index }) => {
    const part = layout.inners[index] as Part;
    return !(["hidden", "teaser", "related", "dialog"] as const).some((mark) => isWithin(part, mark, 0.5));
  });
  const shown = shownPrice(near, market);
  const declared = sources
    .map(({ price = "", currency }) => ({
      price: /^\d+\.\d+$/.test(price) ? Number(price) : amountOf(price),
      currency,
    }))
    .find(({ price }) => price);
  const currency = [declared?.currency, ...sources.map((source) => source.currency)].find((code) =>
    /^[a-z]{3}$/i.test(code ?? ""),
  );
  return {
    name: sources[0]?.name ?? title,
    price: declared?.price ?? shown?.price ?? null,
    currency: (declared && currency?.toUpperCase()) ?? shown?.currency ?? null,
    availability:
      sources.map(({ availability }) => availabilityOf(availability)).find(Boolean) ??
      shownAvailability(near, outline) ??
      null,
  };
}
