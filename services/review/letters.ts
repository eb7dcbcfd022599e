// What a reader sees of a text, HTML or Markdown value, tied to its source, so that the same words are found in each.
import { decodeHTML } from "entities/decode";
import { escapeUTF8 } from "entities/escape";
import { blocksOf, cutBlocks } from "./blocks.ts";

export type Format = "text" | "html" | "markdown";

/** The visible characters without white space. Each has the offsets of its source. */
export interface Letters {
  text: string;
  starts: number[];
  ends: number[];
}

/** A stretch of the source whose text gives way to another. The markup in it stays. */
export interface Splice {
  start: number;
  end: number;
  /** As source. */
  insert: string;
}

const TAG = String.raw`<!--[^]*?(?:-->|$)|<(?:script|style)\b[^]*?(?:<\/(?:script|style)>|$)|<\/?[a-z](?:"[^"<]*"|[^<>])*>`;
const MARKDOWN_SYNTAX = String.raw`!\[[^[\]]*\]\([^()]*\)|\]\([^()]*\)|^[ \t]*\d+\.(?= )|[-*_#>[\]|\x60~+\\]`;
/** The first group is what a reader does not see. */
const TOKENS: Record<Format, RegExp> = {
  text: /(\s+)|[^]/g,
  html: new RegExp(String.raw`(${TAG}|\s+)|&#?\w+;|[^]`, "gi"),
  markdown: new RegExp(String.raw`(${MARKDOWN_SYNTAX}|\s+)|[^]`, "gm"),
};
/** Markdown's syntax cannot be told from the same characters as text, so neither counts beside Markdown. */
const LIKE_SYNTAX = /[-*_#>[\]|`~+\\]/;
/** Stands where text was erased, until what that has left empty is gone too. It is a noncharacter. */
const ERASED = "\ufdd0";

export function lettersOf(source: string, format: Format, isBesideMarkdown = false): Letters {
  const letters: Letters = { text: "", starts: [], ends: [] };
  for (const { 0: token, 1: unseen, index } of source.matchAll(TOKENS[format])) {
    if (unseen !== undefined) continue;
    const seen = token.length > 1 ? decodeHTML(token).replace(/\s/g, "") : token;
    if (isBesideMarkdown && LIKE_SYNTAX.test(seen)) continue;
    letters.text += seen;
    while (letters.starts.length < letters.text.length) {
      letters.starts.push(index);
      letters.ends.push(index + token.length);
    }
  }
  return letters;
}

/** The lines that a reader sees, as plain text. */
export function linesOf(source: string, format: Format): string[] {
  const text =
    format === "html"
      ? blocksOf(source, "html").map((block) => block.text)
      : [format === "markdown" ? withoutMarkdown(source) : source];
  return text.flatMap((part) => part.split("\n")).flatMap((line) => line.trim() || []);
}

function withoutMarkdown(source: string): string {
  return source
    .replace(/!\[[^[\]]*\]\([^()]*\)/g, "")
    .replace(/\[([^[\]]*)\]\([^()]*\)/g, "$1")
    .replace(/^[ \t]*(?:#+|>|[-*+]|\d+\.) /gm, "")
    .replace(/\\(.)|\*+|`+/g, "$1");
}

export function asSource(text: string, format: Format): string {
  if (format === "html") return escapeUTF8(text);
  return format === "markdown" ? text.replace(/[*_[\]`<\\]/g, "\\$&") : text;
}

/** Makes the splices, and takes away the links, lines and blocks that they leave empty. */
export function spliced(source: string, format: Format, splices: Splice[]): string | null {
  let [result, position] = ["", 0];
  for (const { start, end, insert } of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (start < position) continue;
    result += source.slice(position, start) + insert + erased(source.slice(start, end), format);
    position = end;
  }
  result += source.slice(position);
  const tidy = format === "html" ? withoutEmptyElements(result) : withoutEmptyLines(result, format);
  return tidy.replaceAll(ERASED, "").trim() || null;
}

function erased(source: string, format: Format): string {
  return source.replace(TOKENS[format], (token, unseen: string | undefined) =>
    unseen !== undefined && (unseen.trim() !== "" || unseen.includes("\n")) ? token : ERASED,
  );
}

function withoutEmptyElements(html: string): string {
  const isEmptied = ({ text, html = "" }: { text: string; html?: string }): boolean =>
    text.includes(ERASED) && !/[^\s\ufdd0]/.test(text) && !/<img/i.test(html);
  const emptied = blocksOf(html, "html").flatMap((block, index) => (isEmptied(block) ? index + 1 : []));
  let rest = cutBlocks(html, "html", emptied) ?? "";
  for (let before = ""; before !== rest;)
    [before, rest] = [rest, rest.replace(/<(a|b|i|u|em|strong|span|font|code)\b[^<>]*>\ufdd0+<\/\1>/gi, ERASED)];
  return rest;
}

function withoutEmptyLines(text: string, format: Format): string {
  const isEmptied = (line: string): boolean =>
    line.includes(ERASED) && lettersOf(line.replaceAll(ERASED, ""), format, true).text === "";
  const rest = text
    .split("\n")
    .filter((line) => !isEmptied(line))
    .join("\n");
  if (format === "text") return rest;
  return rest.replace(/\[\ufdd0+\]\([^()]*\)|(\*\*?|_|`)\ufdd0+\1/g, "").replace(/\n{3,}/g, "\n\n");
}
