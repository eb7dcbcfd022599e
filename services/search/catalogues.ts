// The formats that hold many documents.
import type { Element } from "domhandler";
import { findAll, isTag, textContent } from "domutils";
import { XMLValidator } from "fast-xml-parser";
import { SluiceError } from "../../engine/errors.ts";
import { memoize } from "../../engine/lazy.ts";
import { decodeBytes, decodeText, detectCharset } from "../../engine/web/charset.ts";
import { parseXml } from "../../filters/html/parse.ts";
import { plainText } from "../../filters/index/fields.ts";
import { readCsv } from "../../filters/keys/csv.ts";
import { fieldName } from "../../search/document.ts";

type Values = Record<string, unknown>;

/** One entry of a file, or what is wrong with it. `place` follows the file's name in messages. */
export interface Item {
  place: string;
  values?: Values;
  problem?: string;
}

/** Other names for the standard fields: Dublin Core's, those of feeds, and Chinese ones. */
const OTHER_NAMES: Record<string, string[]> = {
  id: ["identifier", "guid", "编号"],
  title: ["name", "标题", "题名", "名称"],
  body: ["content", "text", "正文", "内容"],
  describe: ["description", "summary", "abstract", "描述", "摘要", "简介"],
  keywords: ["keyword", "tags", "subject", "关键词", "关键字"],
  kind: ["type", "类型"],
  date: ["pubdate", "published", "日期"],
  author: ["creator", "authors", "作者"],
  publisher: ["出版者", "出版社"],
  url: ["link", "网址", "链接"],
  source: ["来源"],
  weight: ["权重"],
};
const STANDARD = new Map(
  Object.entries(OTHER_NAMES).flatMap(([name, others]) => [name, ...others].map((other) => [other, name] as const)),
);
const nameOf = memoize((key) => fieldName(key.trim()));

/** A key takes a standard name if no other key has that name. */
export function withStandardNames(values: Values): Values {
  const taken = new Set(Object.keys(values).map(nameOf));
  return Object.fromEntries(
    Object.entries(values).map(([key, value]) => {
      const standard = STANDARD.get(nameOf(key));
      if (standard === undefined || taken.has(standard)) return [nameOf(key), value];
      taken.add(standard);
      return [standard, value];
    }),
  );
}

function itemOf(value: unknown, place: string): Item {
  const isObject = typeof value === "object" && value !== null && !Array.isArray(value);
  return isObject ? { place, values: value as Values } : { place, problem: "write one JSON object a line" };
}

function parsed(text: string): unknown {
  try {
    // An id with more digits than a number holds must keep them.
    return JSON.parse(text.replace(/(?<!\\)("id"\s*:\s*)(\d{16,})(?=\s*[,}])/gi, '$1"$2"'));
  } catch {
    return undefined;
  }
}

/** Also takes a file that is one JSON array or one object. */
export function* readJsonLines(file: Buffer): Generator<Item> {
  const charset = detectCharset(file);
  const bytes = charset === "utf-8" ? file : Buffer.from(decodeBytes(file, charset));
  const head = decodeBytes(bytes.subarray(0, 100), "utf-8");
  const whole = /^\s*(?:\[|\{\s*\n)/.test(head) ? parsed(decodeBytes(bytes, "utf-8")) : undefined;
  if (whole !== undefined) return yield* [whole].flat().map((value, index) => itemOf(value, `, entry ${index + 1}`));
  // A line at a time, since the file may be longer than a string can be.
  const lineEnd = bytes.includes("\n") ? "\n" : "\r";
  for (let start = 0, number = 1; start < bytes.length; number++) {
    const found = bytes.indexOf(lineEnd, start);
    const end = found < 0 ? bytes.length : found;
    const line = decodeBytes(bytes.subarray(start, end), "utf-8").trim();
    if (line) yield itemOf(parsed(line), `:${number}`);
    start = end + 1;
  }
}

export function readTable(bytes: Buffer): Item[] {
  const rows = readCsv(decodeText(bytes), [...STANDARD.keys()]);
  return rows.map((values, index) => ({ place: `, row ${index + 1}`, values }));
}

const localName = (name: string): string => name.replace(/^.*:/, "");
const childrenOf = (element: Element): Element[] => element.children.filter(isTag);

/** The resources are the commonest kind of element that has a title or a text, as an attribute or as a child. */
export function readCatalogue(bytes: Buffer): Item[] {
  const text = decodeText(bytes, "application/xml").trimStart();
  // People paste bare ampersands in addresses.
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- its successor is a separate package
  const verdict = XMLValidator.validate(text.replaceAll("&", "_"));
  if (verdict !== true)
    throw new SluiceError("bad-xml", `the XML is malformed at line ${verdict.err.line}: ${verdict.err.msg}`);
  const elements = findAll(() => true, parseXml(text).root.children);
  const having = (wanted: (name: string) => boolean): Element[] =>
    elements.filter((element) => namesIn(element).some(wanted));
  // Authors and links have names too, so a name counts only where nothing else does.
  const titled = having((name) => name !== "name" && /^(title|body|describe)$/.test(STANDARD.get(name) ?? ""));
  const groups = new Map<string, Element[]>();
  for (const element of titled.length > 0 ? titled : having((name) => STANDARD.has(name)))
    groups
      .set(element.name, groups.get(element.name) ?? [])
      .get(element.name)
      ?.push(element);
  const [first] = [...groups.values()].sort((a, b) => a.length - b.length).at(-1) ?? [];
  if (!first)
    throw new SluiceError("bad-xml", "no element has a <title>, <body> or <describe>; give each resource one");
  return elements
    .filter(({ name }) => name === first.name)
    .map((element, index) => ({ place: `, <${first.name}> ${index + 1}`, values: valuesOf(element) }));
}

function namesIn(element: Element): string[] {
  return [...Object.keys(element.attribs), ...childrenOf(element).map(({ name }) => name)].map(localName).map(nameOf);
}

function valuesOf(element: Element): Values {
  const values = new Map<string, string[]>();
  const add = (name: string, value: string): void =>
    void values.set(localName(name), [...(values.get(localName(name)) ?? []), value]);
  for (const [name, value] of Object.entries(element.attribs)) if (!name.startsWith("xmlns")) add(name, value);
  for (const child of childrenOf(element)) {
    const text = child.children.map((node) => (isTag(node) ? ` ${textContent(node)} ` : textContent(node))).join("");
    add(child.name, plainText(text).replace(/\s+/g, " ").trim() || (child.attribs.href ?? ""));
  }
  return Object.fromEntries(values);
}
