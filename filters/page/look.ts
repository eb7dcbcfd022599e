// Describes how a page looks, for the engine to tell a notice from the pages that a filter reads.
import type { Look, LookWish } from "../../engine/suspects/look.ts";
import { digestOf } from "../../engine/values.ts";
import type { FilterResult } from "../../engine/workers/protocol.ts";
import { Scanner } from "../html/scanner.ts";
import type { SourceText } from "../html/source-text.ts";

const MOST_PARTS = 150;
const MOST_TAGS = 400;
const SPARSE = { characters: 1000, links: 20 };
/** No notice has more text than this, even inside a site's own frame. */
const LONGEST_NOTICE = 20_000;
const LONGEST_SPARSE_DATA = 2000;
const HEAD = 2000;
/** Every page has these, so they count only with a name or an address of their own. */
const EVERYWHERE = new Set(["html", "head", "body", "meta", "title", "script", "style", "link", "br"]);
const RAW_TEXT = new Set(["script", "style", "textarea", "title", "noscript"]);
const NAMED = /(?:^|\s)(?:class|id)\s*=\s*["']?\s*([a-z_-]+)/i;
const LOADED = /(?:href|src)\s*=\s*["']?([^\s"'?>]+)/i;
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
  const isSparse = isMarkup ? isSparseMarkup(text) : text.length <= LONGEST_SPARSE_DATA;
  const needsText = lacks(wish.usual);
  if (!isSparse && !needsText && !wish.isSampling) return undefined;
  const survey = isMarkup ? surveyMarkup(text, needsText) : surveyData(head, isSparse);
  const parts = [...survey.parts];
  const values = results.map(({ rows }) => Object.values({ ...rows[0]?.values, _url: null }));
  return {
    kind: isMarkup ? "markup" : opening ? (opening === "{" ? "object" : "array") : head ? "text" : "blank",
    parts: parts.map(([part]) => part),
    singles: parts.flatMap(([part, count]) => (count === 1 ? part : [])),
    isSparse,
    digest: survey.text === undefined ? undefined : digestOf([survey.text.replace(SERIAL, ""), values]),
  };
}

interface Survey {
  /** How often each part occurs. */
  parts: Map<number, number>;
  /** All that it says, if that was asked for and is not long. */
  text?: string;
}

/** Many pages are asked this, so it reads no more of one than it must. */
function isSparseMarkup(source: SourceText): boolean {
  let [characters, links] = [0, 0];
  for (const scanner = new Scanner(source); scanner.next();) {
    if (scanner.kind === "text" && !scanner.isBlank) characters += scanner.text.trim().length;
    if (scanner.kind === "start" && scanner.name === "a") links++;
    if (characters > SPARSE.characters || links > SPARSE.links) return false;
    if (scanner.kind === "start" && RAW_TEXT.has(scanner.name)) scanner.nextRawText();
  }
  return true;
}

function surveyMarkup(source: SourceText, needsText: boolean): Survey {
  const parts = new Map<number, number>();
  let [text, tags] = ["", 0];
  for (const scanner = new Scanner(source); scanner.next();) {
    if (scanner.kind === "text" && needsText && !scanner.isBlank) text += scanner.text.trim();
    if (tags >= MOST_TAGS && (!needsText || text.length > LONGEST_NOTICE)) return { parts };
    if (scanner.kind !== "start") continue;
    const { name } = scanner;
    if (tags++ < MOST_TAGS) {
      const own = (name === "link" || name === "script" ? LOADED : NAMED).exec(scanner.inner)?.[1];
      if (own !== undefined || !EVERYWHERE.has(name)) add(parts, name, own);
    }
    if (RAW_TEXT.has(name)) scanner.nextRawText();
  }
  return { parts, text: needsText ? text : undefined };
}

function surveyData(head: string, isWhole: boolean): Survey {
  const parts = new Map<number, number>();
  for (const [, name = "", value] of head.matchAll(MEMBER)) {
    add(parts, name);
    if (value !== undefined) add(parts, name, value);
  }
  return { parts, text: isWhole ? head : undefined };
}

function add(parts: Map<number, number>, name: string, own?: string): void {
  const text = own === undefined ? name : `${name} ${own}`;
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) & 0x7fffff;
  const part = hash * 2 + Number(own !== undefined);
  if (parts.size < MOST_PARTS || parts.has(part)) parts.set(part, (parts.get(part) ?? 0) + 1);
}
