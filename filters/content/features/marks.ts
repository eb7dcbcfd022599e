// What an element's tag, attributes and class names suggest, by the conventions that many sites share.
import type { Element } from "domhandler";
import { memoize } from "../../../engine/lazy.ts";
import { anyWord, wordsOfNames } from "../../outline/hints.ts";
import type { LineBox } from "../../outline/lines.ts";

const BY_TAG = {
  nav: "nav menu",
  header: "header",
  footer: "footer",
  aside: "aside",
  main: "main",
  article: "article",
  section: "section",
  form: "form fieldset label",
  item: "li dd dt",
  table: "table",
  code: "pre code",
  quote: "blockquote",
  figure: "figure",
  folded: "details button",
  link: "a",
  dialog: "dialog",
};

const BY_NAME = {
  nav: "nav navbar navigation menu menubar megamenu submenu dropdown breadcrumbs? crumbs? pagination pager toc",
  header: "header masthead topbar banner",
  footer: "footer foot contentinfo copyright",
  aside: "sidebar side+bar aside rail complementary",
  main: "main",
  quote: "quote quoted blockquote",
  folded: "accordion faqs? collapse tab+panel tab+pane toggle",
  dialog: "dialog modal popup drawer overlay cookies? consent",
  related:
    "related\\w* recommend\\w* similar upsell cross+sell also popular trending recent\\w* latest tuijian xiangguan hot",
  review: "reviews? testimonials? ratings?",
  slider: "carousel slider swiper slick slides?",
  filter: "filters? facets? sort refinements?",
  card: "cards? tiles? teasers? product+item results?",
  description: "description desc summary excerpt specs? specifications? features? details",
  price: "prices? money",
  postText:
    "(?:post|message|comment|reply|answer|topic|thread|floor|question|usertext)+(?:body|content|text|message|msg|txt|con|detail) " +
    "bb+wrapper cooked commtext rich+text t+f t+msgfont quote+content",
  postFrame:
    "(?:user|author|poster|post|member|message)+(?:info|profile|details|card|user|meta|head|header|attribution) " +
    "avatar authi pls pti pob favatar d+author",
  signature: "sig sign signature sigline pstatus last+edit post+edit edited notice attach+nopermission",
  actions: "actions? action+bar controls buttons? btn reactions? votes? likes? share tools toolbar operate",
  person: "author authi username user+name nick\\w* poster creator byline xw",
};

const OTHER = ["hidden", "unspoken", "body", "caption", "clutter", "comments", "credits", "teaser"] as const;

export type Mark = keyof typeof BY_TAG | keyof typeof BY_NAME | (typeof OTHER)[number];
export const MARKS = [...new Set([...Object.keys(BY_TAG), ...Object.keys(BY_NAME), ...OTHER])] as Mark[];

/** An element's names in the forms that the features need. */
export interface Names {
  marks: Mark[];
  /** Hashes of the words in its class names. */
  words: number[];
  /** The same for elements that are marked up alike. */
  shape: number;
}

const MARK_OF_TAG = new Map(
  Object.entries(BY_TAG).flatMap(([mark, tags]) => tags.split(" ").map((tag) => [tag, mark as Mark])),
);
const PATTERNS = Object.entries(BY_NAME).map(([mark, words]) => ({ mark: mark as Mark, pattern: anyWord(words) }));
const ANY_PATTERN = anyWord(Object.values(BY_NAME).join(" "));
/** A state, a serial number or a subject, which sets apart elements that are otherwise alike. */
const CHANGING = /\d\d|odd|even|first|last|active|current|selected|^(?:is|has|tag|category|bg|alt|row)(?:[-_\d]|$)/;

/** FNV-1a, cut to the 30 bits that V8 keeps without allocating. */
export function hashOf(text: string, seed = 0x811c9dc5): number {
  let hash = seed;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return hash >>> 2;
}

/** What some lower-case words suggest, be they those of a class name or of a heading. */
export const marksOf = (words: string): Mark[] =>
  ANY_PATTERN.test(words) ? PATTERNS.filter(({ pattern }) => pattern.test(words)).map(({ mark }) => mark) : [];

const readName = memoize((name) => {
  const words = /^(?:tag|category)-|[:[]/.test(name) ? "" : wordsOfNames(name).trim();
  const parts = words.split(" ").filter(({ length }) => length > 1);
  return {
    marks: marksOf(words),
    words: (parts.length > 1 ? [...parts, words] : parts).map((word) => hashOf(word)),
  };
}, 50_000);

function readNames(tag: string, written: string): Names {
  const [classes = "", others = ""] = written.split("\0");
  const own = MARK_OF_TAG.get(tag);
  const [marks, words] = [own ? [own] : [], [hashOf(`<${tag}`)]];
  const names = classes.split(/\s+/);
  for (const name of others ? [...names, ...others.split(/\s+/)] : names) {
    const read = readName(name);
    for (const mark of read.marks) if (!marks.includes(mark)) marks.push(mark);
    for (const word of read.words) if (!words.includes(word)) words.push(word);
  }
  return { marks, words, shape: hashOf(`${tag} ${names.find((name) => name && !CHANGING.test(name)) ?? ""}`) };
}

const readerFor = memoize((tag) => memoize((written) => readNames(tag, written), 5000), 200);

export function namesOfBox({ tag, node }: LineBox): Names {
  const read = readerFor(tag);
  // The classes of these describe the whole page.
  if (!tag || tag === "html" || tag === "body") return read("");
  const {
    class: classes = "",
    id = "",
    role = "",
    itemprop = "",
    "data-testid": test = "",
  } = (node as Element).attribs;
  if (!id && !role && !itemprop && !test) return read(classes.slice(0, 200));
  // A heading's id is made from its words.
  const others = `${/^h\d$/.test(tag) ? "" : id} ${role} ${itemprop} ${test}`.slice(0, 100).replace(/\d+/g, "");
  return read(`${classes.slice(0, 200)}\0${others}`);
}

/** The marks that do not come from names alone. */
export function otherMarks({ tag, node, hint }: LineBox): Mark[] {
  const marks: Mark[] = hint === "none" ? [] : [hint];
  return tag && (node as Element).attribs["aria-hidden"] === "true" ? [...marks, "unspoken"] : marks;
}
