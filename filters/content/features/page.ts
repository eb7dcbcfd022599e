// The features of a page as a whole, from which its kind is told.
import type { Element } from "domhandler";
import { wordsOfNames } from "../../outline/hints.ts";
import { listOf } from "../../article/metadata.ts";
import type { Survey } from "../../article/survey.ts";
import { isWithin, type Layout, linesIn, type Part, type Totals } from "./layout.ts";
import { hashOf, type Mark } from "./marks.ts";
import type { PostBox, PostBoxes } from "./posts.ts";
import { ratio } from "./table.ts";

/** What addresses and schema.org types say by convention. A hand-made list also covers what the training pages lack. */
const CONVENTIONS = [
  /\b(?:forums?|bbs|club|community|discuss\w*|threads?|viewthread|viewtopic|showthread|showtopic|questions?|ask|tid|t|tieba|wenda|discussion forum posting|qapage|question)\b/,
  /\b(?:products?|dp|itm|item|goods|sku|offer|product group)\b/,
  /\b(?:collections?|categor(?:y|ies)|shop|catalog|collection page|item list|search|tags?|list|forumdisplay|viewforum)\b/,
  /\b(?:docs?|documentation|manual|reference|api|wiki|tutorials?|developers?|tech article)\b/,
  /\b(?:blogs?|news|articles?|posts?|story|blog posting|news article)\b/,
  /\b(?:services?|solutions?|features?|pricing|local business|software application)\b/,
];
const FORUM_SYSTEMS = /discuz|phpwind|discourse|vbulletin|phpbb|mybb|xenforo|flarum|nodebb|xiuno/i;
const COUNTED: Mark[] = [
  "postText",
  "postFrame",
  "signature",
  "comments",
  "code",
  "card",
  "price",
  "filter",
  "review",
  "article",
  "section",
  "person",
  "teaser",
  "body",
  "folded",
];

export interface PageFeatures {
  /** Hashes of the words in the page's class names, in the path of its address and in its declared types. */
  words: number[];
  numbers: number[];
}

/** The path of an address and the first label of its host, such as `docs` or `bbs`, but never the site's name. */
function addressWords(url: string): { words: string; segments: string[] } {
  const address = URL.canParse(url) ? new URL(url) : undefined;
  if (!address?.protocol.startsWith("http")) return { words: "", segments: [] };
  const labels = address.hostname.split(".");
  const segments = address.pathname.split("/").filter(Boolean);
  // A long segment is a slug, made from the title.
  const short = segments.filter((segment) => wordsOfNames(segment).trim().split(" ").length <= 2);
  const prefix = labels.length > 2 && CONVENTIONS.some((pattern) => pattern.test(labels[0] ?? "")) ? labels[0] : "";
  return { words: wordsOfNames(`${prefix} ${short.join(" ")} ${address.search.slice(0, 60)}`), segments };
}

function runFeatures({ parts, totals, size }: Layout): number[] {
  const runs = parts.filter((part) => part.record === part && part.rank === 0 && !isWithin(part, "nav"));
  const largest = (test: (part: Part) => number): number[] => {
    const found = runs.map(({ twins }) => twins.filter(test));
    const sizes = found.map((twins) => twins.reduce((sum, { box }) => sum + box.size, 0));
    const most = sizes.reduce((a, b) => Math.max(a, b), 0);
    return [most / size, found[sizes.indexOf(most)]?.length ?? 0];
  };
  return [
    ...largest(({ box }) => totals.prices.in(box)),
    ...largest(({ box }) => totals.stamps.in(box) * Number(box.linkSize < box.size * 0.3)),
    ...largest(({ box }) => totals.stamps.in(box) * Number(box.linkSize >= box.size * 0.3)),
    ...largest(({ box }) => box.images * box.linkSize),
    ...largest(({ box }) => totals.headings.in(box) * box.linkSize),
  ];
}

function threadFeatures({ posts, fit }: PostBoxes, { totals }: Layout, top: number): number[] {
  const sum = (of: Totals): number => posts.reduce((total, { holder }) => total + of.in(holder), 0);
  const mean = (valueOf: (post: PostBox) => number): number =>
    ratio(
      posts.reduce((total, post) => total + valueOf(post), 0),
      posts.length,
    );
  return [
    fit,
    posts.length,
    ratio(sum(totals.prose), totals.prose.between(0, Infinity)),
    totals.prose.between(top, posts[0]?.holder.first ?? top),
    mean(({ holder, first, end }) => end - first - linesIn(holder)),
    mean(({ first, end }) => Math.min(1, totals.stamps.between(first, end))),
    mean(({ first, end }) => Math.min(1, totals.headings.between(first, end))),
  ];
}

export function pageFeatures(
  { outline, metadata, headline, body }: Survey,
  layout: Layout,
  thread: PostBoxes,
  url: string,
): PageFeatures {
  const { lines, parts, totals, size } = layout;
  const address = addressWords(url.startsWith("http") ? url : (metadata.addresses[0] ?? ""));
  const itemTypeOf = ({ box }: Part): string | undefined => (box.node as Partial<Element>).attribs?.itemtype;
  const types = [
    ...metadata.things.flatMap((thing) => listOf(thing["@type"])),
    ...parts.filter(itemTypeOf).map((part) => itemTypeOf(part)?.split("/").at(-1)),
  ].flatMap((type) => (typeof type === "string" ? wordsOfNames(type) : []));
  const graphType = wordsOfNames(metadata.tags("og:type")[0] ?? "");
  const bodyClasses = (outline.boxes.find(({ tag }) => tag === "body")?.node as Element | undefined)?.attribs.class;
  const words = new Set<number>();
  for (const own of new Set(parts.map((part) => part.words))) for (const word of own) words.add(word);
  const add = (prefix: string, list: string[]): void => list.forEach((word) => words.add(hashOf(prefix + word)));
  add("/", address.words.split(" "));
  add("@", [...types, `og ${graphType}`]);
  add("body ", wordsOfNames(bodyClasses?.slice(0, 1000) ?? "").split(" "));

  const counts = new Map<Mark, number>();
  for (const { marks } of parts) for (const mark of marks) counts.set(mark, (counts.get(mark) ?? 0) + 1);
  const top = headline?.line.index ?? 0;
  const dense = body?.lines.reduce((sum, line) => sum + line.size, 0) ?? 0;
  const all = (of: keyof Layout["totals"]): number => totals[of].between(0, Infinity);
  const numbers = [
    ...CONVENTIONS.flatMap((pattern) => [pattern.test(address.words), pattern.test(`${types.join(",")},${graphType}`)]),
    FORUM_SYSTEMS.test(metadata.tags("generator").join()),
    metadata.declaresArticle,
    metadata.tags("article:published_time").length + metadata.linked("datePublished").length,
    metadata.tags("author").length + metadata.linked("author").length,
    metadata.tagsLike(/price/).length,
    address.segments.length,
    address.segments.at(-1)?.split(/[-_]/).length ?? 0,
    /\d{4}/.test(address.segments.join()),
    headline?.line.size ?? 0,
    size,
    lines.length,
    dense,
    dense / size,
    ratio(dense, body?.lines.length ?? 0),
    all("prose") / size,
    all("links") / size,
    ratio(all("headings"), lines.length),
    ratio(parts[0]?.box.images ?? 0, all("prose")),
    all("prices"),
    all("stamps"),
    totals.prices.between(top - 3, top + 10),
    totals.stamps.between(top - 4, top + 8),
    totals.prose.between(top, top + 20),
    totals.links.between(top, top + 30),
    ...COUNTED.map((mark) => counts.get(mark) ?? 0),
    ...runFeatures(layout),
    ...threadFeatures(thread, layout, top),
  ].map(Number);
  return { words: [...words], numbers };
}
