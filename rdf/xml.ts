import { XMLParser, XMLValidator } from "fast-xml-parser";
import type { Report, Span } from "./diagnostic.ts";

export const MAX_DEPTH = 64;

export interface XmlAttribute {
  name: string;
  value: string;
  nameAt: Span;
  valueAt: Span;
}

/** Names are in lower case. `text` is the element's own text, untrimmed but for white space around CDATA. */
export interface XmlElement {
  name: string;
  attributes: XmlAttribute[];
  children: XmlElement[];
  text: string;
  nameAt: Span;
  contentAt: Span;
}

interface OpenTag {
  name: string;
  at: Span;
}

type ParsedNode = Record<string | symbol, unknown>;

const parser = new XMLParser({
  preserveOrder: true,
  captureMetaData: true,
  ignoreAttributes: true,
  parseTagValue: false,
  trimValues: false,
  processEntities: false,
  cdataPropName: "#cdata",
  maxNestedTags: MAX_DEPTH * 2,
});
const METADATA = XMLParser.getMetaDataSymbol() as symbol;

const MARKUP =
  /<!\[CDATA\[[^]*?(?:\]\]>|$)|<!--[^]*?(?:-->|$)|<\?[^]*?(?:\?>|$)|<!DOCTYPE[^>[]*(?:\[[^\]]*\]?)?\s*>?|<\/?[^\s<>/!?=\d][^\s<>/]*(?:[^<>"']+|"[^"]*"|'[^']*')*>?|[<&]/gi;
const START_TAG = /<[^\s/>]+((?:[^>"']|"[^"]*"|'[^']*')*)>/y;
const ATTRIBUTE = /([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)')/dg;
/** The library throws at these, and does not say where. */
const REFUSED_NAME = /^(?:__proto__|constructor|prototype)$/;
// Noncharacters stand in for what people type but XML forbids. One unit for one keeps every offset true.
const [AMPERSAND, LESS_THAN, SKIPPED] = ["\ufdd0", "\ufdd1", "\ufdd2"];
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };
const MALFORMED_HINT = "close every tag and quote; write markup inside a value as <![CDATA[…]]>, or < as &lt;";

/** Parses the report's text. Gives nothing if it is not well-formed. */
export function parseXml(report: Report, root = "task"): XmlElement | undefined {
  const errorsBefore = report.errorCount;
  const masked = mask(report);
  if (report.errorCount > errorsBefore) return undefined;
  const malformed = (offset: number, message: string, hint = MALFORMED_HINT): undefined => {
    report.error({ offset, length: 1 }, "malformed-xml", decode(message), hint);
  };
  const empty = (): undefined =>
    malformed(0, `the file holds no <${root}>`, `begin it with <${root === "task" ? 'task id="…"' : root}>`);
  const [start, end] = [masked.indexOf("<"), masked.lastIndexOf(">") + 1];
  if (start < 0) return empty();
  const outside = masked.slice(0, start).padEnd(end) + masked.slice(end);
  const stray = outside.search(/[^\s\ufdd2]/);
  if (stray >= 0)
    return malformed(stray, `this text stands outside the <${root}>`, "remove it, or put it in a <!-- comment -->");
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- its successor is a separate package
  const verdict = XMLValidator.validate(masked.replace(/[^\S\n]|\ufdd2/g, " "));
  if (verdict !== true) return malformed(report.offsetOf(verdict.err.line, verdict.err.col || 1), verdict.err.msg);
  try {
    const roots = elementsOf(parser.parse(masked) as ParsedNode[], masked);
    if (roots[1])
      return malformed(
        roots[1].nameAt.offset,
        `a file has one root element: put <${root === "task" ? "tasks" : root}> around several`,
      );
    return roots[0] ?? empty();
  } catch (error) {
    return malformed(0, (error as Error).message);
  }
}

/** Rewrites the text into XML of the same length that the library accepts, and reports what it would not place well. */
function mask(report: Report): string {
  const open: OpenTag[] = [];
  const masked = report.text.replace(MARKUP, (markup: string, offset: number) => {
    if (markup === "&") return AMPERSAND;
    if (markup === "<") return LESS_THAN;
    if (/^<[!?]/.test(markup)) {
      checkDeclaration(report, markup, offset);
      return markup.startsWith("<![") ? markup : markup.replace(/[^\n]/g, SKIPPED);
    }
    const tag = markup
      .replace(/^<\/?[^\s/>]+/, (name) => name.replace(/[A-Z]+/g, (upper) => upper.toLowerCase()))
      // A rule that was copied from a web page has no-break spaces between its attributes.
      .replace(/("[^"]*"|'[^']*')|[^\S\n]/g, (_, value = " ") =>
        String(value).replaceAll("&", AMPERSAND).replaceAll("<", LESS_THAN),
      );
    // After one mistake, there is no telling which tags belong together.
    if (report.errorCount === 0) checkTag(report, tag, offset, open);
    return tag;
  });
  const unclosed = open.at(-1);
  if (unclosed && report.errorCount === 0)
    report.error(unclosed.at, "malformed-xml", `<${unclosed.name}> is never closed`, `add </${unclosed.name}>`);
  return masked;
}

function checkDeclaration(report: Report, markup: string, offset: number): void {
  if (/^<!DOCTYPE/i.test(markup) && /<!ENTITY/i.test(markup)) {
    const hint = "use <param> for a repeated value";
    report.error({ offset, length: 9 }, "doctype", "a DOCTYPE may not declare entities", hint);
  }
  for (const [opening, closing] of Object.entries({ "<!--": "-->", "<![CDATA[": "]]>", "<?": "?>" })) {
    if (!markup.startsWith(opening) || markup.endsWith(closing)) continue;
    report.error({ offset, length: opening.length }, "malformed-xml", `this ${opening} never ends`, `add ${closing}`);
  }
}

/** Checks a tag's attributes, and its place among the open tags. */
function checkTag(report: Report, tag: string, offset: number, open: OpenTag[]): void {
  const [head = "", slash = "", name = ""] = /^<(\/?)([^\s/>]+)/.exec(tag) ?? [];
  const at = { offset: offset + 1 + slash.length, length: name.length };
  const rest = tag
    .slice(head.length)
    .replace(/\s+[^\s="'/>]+\s*=\s*(?:"[^"]*"|'[^']*')/gy, "")
    .trimStart();
  if (rest !== ">" && (slash || rest !== "/>")) {
    const hint = /^[^"']*[“”‘’]/.test(rest)
      ? 'write straight quotes: name="value"'
      : `write <name setting="value">, with a " inside as &quot;. If this is a value, put it in <![CDATA[…]]>`;
    const place = rest ? { offset: offset + tag.length - rest.length, length: 1 } : at;
    return report.error(place, "malformed-xml", `the tag <${slash}${decode(name)}> is not well-formed`, hint);
  }
  if (REFUSED_NAME.test(name))
    return report.error(
      at,
      "unknown-element",
      `a rule has no element <${name}>`,
      "remove it, or put it in <![CDATA[…]]>",
    );
  if (!slash) {
    if (open.length === MAX_DEPTH)
      report.error(at, "too-deep", `elements are nested deeper than ${MAX_DEPTH}`, "close the tags before this one");
    if (rest === ">") open.push({ name, at });
    return;
  }
  const opened = open.pop();
  if (opened?.name === name) return;
  const message = opened
    ? `<${opened.name}> from line ${report.lineOf(opened.at.offset)} is not closed before </${name}>`
    : `</${name}> closes nothing`;
  report.error(at, "malformed-xml", message, MALFORMED_HINT);
}

function elementsOf(nodes: ParsedNode[], masked: string): XmlElement[] {
  return nodes.flatMap((node) => {
    const name = Object.keys(node)[0] ?? "#";
    if (name.startsWith("#")) return [];
    const { startIndex } = node[METADATA] as { startIndex: number };
    START_TAG.lastIndex = startIndex;
    const [startTag = "", attributes = ""] = START_TAG.exec(masked) ?? [];
    const content = node[name] as ParsedNode[];
    const nameAt = { offset: startIndex + 1, length: name.length };
    const contentStart = startIndex + startTag.length;
    const contentEnd = startTag.endsWith("/>") ? -1 : masked.indexOf(`</${name}`, contentStart);
    return {
      name,
      attributes: attributesOf(attributes, nameAt.offset + nameAt.length),
      children: elementsOf(content, masked),
      text: textOf(content),
      nameAt,
      contentAt: contentEnd > contentStart ? { offset: contentStart, length: contentEnd - contentStart } : nameAt,
    };
  });
}

/** Read from the source, since the library keeps no positions for attributes. */
function attributesOf(source: string, base: number): XmlAttribute[] {
  return Array.from(source.matchAll(ATTRIBUTE), (match) => {
    const [, name = "", doubleQuoted, singleQuoted = ""] = match;
    const [from = 0, to = 0] = match.indices?.[2] ?? match.indices?.[3] ?? [];
    return {
      name: name.toLowerCase(),
      value: decode(doubleQuoted ?? singleQuoted),
      nameAt: { offset: base + match.index, length: name.length },
      valueAt: { offset: base + from, length: to - from },
    };
  });
}

function textOf(content: ParsedNode[]): string {
  const plain = (node: ParsedNode | undefined): string => (node?.["#text"] as string | undefined) ?? "";
  return content
    .map((node, index) => {
      if ("#cdata" in node) return plain((node["#cdata"] as ParsedNode[])[0]);
      const text = plain(node).replace(/\ufdd2[\ufdd2\n]*\ufdd2/g, "");
      const besideCdata = [content[index - 1], content[index + 1]].some((other) => other && "#cdata" in other);
      return besideCdata && !text.trim() ? "" : decode(text);
    })
    .join("");
}

function decode(masked: string): string {
  return masked
    .replaceAll(LESS_THAN, "<")
    .replaceAll(AMPERSAND, "&")
    .replace(
      /&(?:(amp|lt|gt|quot|apos)|#(\d{1,7})|#x([\da-fA-F]{1,6}));/g,
      (entity, name?: string, decimal?: string, hex?: string) => {
        if (name) return ENTITIES[name] ?? entity;
        const code = decimal ? Number(decimal) : parseInt(hex ?? "", 16);
        return code <= 0x10ffff ? String.fromCodePoint(code) : entity;
      },
    );
}
