// Describes how a page looks, for the engine to tell a notice from the pages that a filter reads.
import type { Look, LookWish } from "../../engine/suspects/look.ts";
import { digestOf } from "../../engine/values.ts";
import type { FilterResult } from "../../engine/workers/protocol.ts";
import { Scanner } from "../html/scanner.ts";
import type { SourceText } from "../html/source-text.ts";

const MOST_PARTS = 150;
const MOST_TAGS = 400;
const SPARSE = { characters: 2000, links: 20 };
/** No notice has more text than this, even inside a site's own frame. */
const LONGEST_NOTICE = 20_000;
const HEAD = 4000;
/** Every page has these. */
const EVERYWHERE = new Set(["html", "head", "body", "meta", "title", "script", "style", "link", "br"]);
const RAW_TEXT = new Set(["script", "style", "textarea", "title", "noscript"]);
const NAMED = /(?:^|\s)(?:class|id)\s*=\s*["']?\s*([a-z_-]+)/i;
const MEMBER = /"([^"\\]{1,40})"\s*:\s*("[^"\\]{0,40}"|[\w.-]{1,8}(?![\w.]))?/g;
/** A time, an address or the id of a request. */
const SERIAL = /(?=[\w.:-]{0,40}\d)[\w.:-]{5,}/g;

/** Gives nothing for a page that the engine has no use for, which is nearly every page. */
export function lookOf(
  source: () => SourceText,
  results: FilterResult[],
  traits: string[],
  wish: LookWish,
): Look | undefined {
  const lacks = (wanted: string[]): boolean => wanted.some((trait) => !traits.includes(trait));
  if (!wish.isSampling && !lacks(wish.common)) return undefined;
  const text = source();
  const head = (typeof text === "string" ? text.slice(0, HEAD) : text.window(0, HEAD)).trimStart();
  const opening = /^(?:[\w$.]+\s*\(\s*)?([[{])/.exec(head)?.[1];
  const isMarkup = !opening && /<[a-z!]/i.test(head);
  const reach = lacks(wish.usual) ? "text" : wish.isSampling ? "parts" : "sparse";
  const survey = isMarkup ? surveyMarkup(text, reach) : surveyData(text, head);
  if (reach === "sparse" && !survey.isSparse) return undefined;
  const parts = [...survey.parts];
  const values = results.map(({ rows }) => Object.values({ ...rows[0]?.values, _url: null }));
  return {
    kind: isMarkup ? "markup" : opening ? (opening === "{" ? "object" : "array") : head ? "text" : "blank",
    parts: parts.map(([part]) => part),
    singles: parts.flatMap(([part, count]) => (count === 1 ? part : [])),
    isSparse: survey.isSparse,
    digest: survey.text === undefined ? undefined : digestOf([survey.text.replace(SERIAL, ""), values]),
  };
}

interface Survey {
  /** How often each part occurs. */
  parts: Map<number, number>;
  isSparse: boolean;
  /** All that it says, if that was asked for and is not long. */
  text?: string;
}

/** `reach` is how far it reads a page that is not sparse: no further, until it has the parts, or for the text. */
function surveyMarkup(source: SourceText, reach: "sparse" | "parts" | "text"): Survey {
  const parts = new Map<number, number>();
  let [text, links, tags] = ["", 0, 0];
  const isSparse = (): boolean => text.length <= SPARSE.characters && links <= SPARSE.links;
  for (const scanner = new Scanner(source); scanner.next();) {
    if (scanner.kind === "text" && !scanner.isBlank) text += scanner.text.trim();
    if (scanner.kind === "start") {
      const { name } = scanner;
      if (name === "a") links++;
      if (!EVERYWHERE.has(name) && tags++ < MOST_TAGS) add(parts, name, NAMED.exec(scanner.inner)?.[1]);
      if (RAW_TEXT.has(name)) scanner.nextRawText();
    }
    const hasEnough =
      reach === "sparse" || (reach === "parts" ? tags >= MOST_TAGS : false) || text.length > LONGEST_NOTICE;
    if (hasEnough && !isSparse()) return { parts, isSparse: false };
  }
  return { parts, isSparse: isSparse(), text };
}

function surveyData(source: SourceText, head: string): Survey {
  const parts = new Map<number, number>();
  for (const [, name = "", value] of head.matchAll(MEMBER)) {
    add(parts, name);
    if (value !== undefined) add(parts, name, value);
  }
  const isSparse = source.length <= SPARSE.characters;
  return { parts, isSparse, text: isSparse ? head : undefined };
}

function add(parts: Map<number, number>, name: string, own?: string): void {
  const text = own === undefined ? name : `${name} ${own}`;
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) & 0x7fffff;
  const part = hash * 2 + Number(own !== undefined);
  if (parts.size < MOST_PARTS || parts.has(part)) parts.set(part, (parts.get(part) ?? 0) + 1);
}
