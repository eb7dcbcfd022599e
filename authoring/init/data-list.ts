// Lists in data: JSON, whether served alone or embedded in a script, feeds and other XML, and CSV.
import type { Element } from "domhandler";
import type { Json } from "../../engine/values.ts";
import { selectCss } from "../../filters/html/css.ts";
import { descendantsOf, SourceElement, type Tree } from "../../filters/html/nodes.ts";
import { readCsv } from "../../filters/keys/csv.ts";
import { readJson, textOfJson } from "../../filters/keys/json.ts";
import { NodePiece } from "../../filters/keys/piece.ts";
import { groupBy } from "../../filters/outline/runs.ts";
import { bestOf, shareOf } from "../samples.ts";
import { isObject, memberStep } from "../selectors/json.ts";
import { escapeName, quoted } from "../selectors/traits.ts";
import { childrenOf, parentOf } from "../selectors/tree.ts";
import type { Field, Settings } from "./draft.ts";
import type { FoundList } from "./html-list.ts";
import { titleWorth } from "./keys.ts";
import { fillOf, present, shapeOfValues, usualWeight } from "./values.ts";
import { meaningOfHint, meaningOfLabel, wordsOf } from "./vocabulary.ts";
import { mentions, WANTED_FACTOR } from "./wants.ts";

const MAX_DEPTH = 12;
const MAX_MEMBERS = 80;
const IMAGE = /\.(?:jpe?g|png|gif|webp|avif|svg)(?:\?|$)/i;
const NOT_CONTENT = /menu|nav|footer|breadcrumb|lang|locale|route|facet|filter|option|categor|tags/i;

/** `names` lead from the row to the value, and say what it is. */
function dataField(names: string[], values: Field["values"], settings: Settings): Field {
  const texts = present(values);
  const name = names
    .filter((each) => !/^(?:item|node|attributes|fields|rendered|_source|value)$/.test(each))
    .slice(-2)
    .join(" ");
  const meaning = meaningOfHint(name);
  const isAddress =
    shareOf(texts, (text) => /^(?:https?:\/)?\/\S+$/.test(text) || (meaning === "url" && /^\S*[/.]\S+$/.test(text))) >=
    0.8;
  const kind =
    !isAddress || meaning === "id"
      ? "text"
      : wordsOf(name).some((word) => meaningOfLabel(word) === "image") ||
          shareOf(texts, (text) => IMAGE.test(text)) > 0.5
        ? "image"
        : "link";
  // Unlike a page's markup, that in a JSON string is kept unless the key says otherwise.
  const hasMarkup = settings.json !== undefined && texts.some((text) => /<\/\w+>/.test(text));
  const type = kind !== "text" ? "url" : hasMarkup ? "markdown" : undefined;
  const isUsual =
    meaning !== undefined &&
    kind === "text" &&
    meaning !== "url" &&
    meaning !== "image" &&
    (names.length === 1 || !/^(?:id|type|title)$/.test(meaning) || !name.includes(" "));
  return {
    kind,
    values,
    label: isUsual ? undefined : name,
    hints: [name],
    prominence: 0,
    read: () => ({ settings: { ...settings, type } }),
  };
}

export function jsonFields(rows: Json[]): Field[] {
  const members = new Map<string, { names: string[]; values: Field["values"]; isList: boolean }>();
  const visit = (value: Json, path: string, names: string[], at: number): void => {
    const isList = Array.isArray(value) && names.length > 0;
    if (isObject(value) || (Array.isArray(value) && !isList)) {
      for (const [name, inner] of names.length < 3 ? Object.entries(value) : [])
        if (!/^(?:@|__)/.test(name))
          visit(
            inner,
            path + (isObject(value) ? memberStep(name) : `[${name}]`),
            [...names, isObject(value) ? name : `column${Number(name) + 1}`],
            at,
          );
    } else if (!isList || value.every((item) => typeof item === "string")) {
      const member = members.get(path) ?? { names, values: rows.map(() => undefined), isList };
      if (members.size < MAX_MEMBERS) members.set(path, member);
      member.values[at] = (isList ? value.map(textOfJson).join(", ") : textOfJson(value)).trim() || undefined;
    }
  };
  for (const [at, row] of rows.entries()) visit(row, "$", [], at);
  return Array.from(members, ([json, { names, values, isList }]) =>
    dataField(names, values, { json, all: isList ? "true" : undefined }),
  );
}

function listOf(rows: Settings, count: number, fields: Field[], examples: string[]): FoundList {
  const filled = fields.filter((field) => fillOf(field) >= 0.5);
  const title = bestOf(filled, titleWorth);
  const text = Math.min(
    250,
    filled.reduce((sum, field) => sum + (field.kind === "text" ? usualWeight(field) : 0), 0),
  );
  const marks =
    (filled.some((field) => /date|price/.test(shapeOfValues(field) ?? "")) ? 2 : 1) *
    (title ? Math.min(1, 0.3 + titleWorth(title)) : 0.3);
  const shown = examples.filter((example) =>
    fields.some(({ values }) => values.some((value) => value && mentions(value, example))),
  );
  const place = NOT_CONTENT.test(rows.json ?? "") ? 0.2 : 1;
  return {
    rows,
    fields,
    worth:
      count ** 0.8 * Math.sqrt(text) * Math.min(1, filled.length / 4) * marks * place * WANTED_FACTOR ** shown.length,
  };
}

/** The arrays of objects in a value, by their paths. Those in the items of another array count as one. */
function arraysIn(root: Json): Map<string, Json[]> {
  const arrays = new Map<string, Json[]>();
  const visit = (value: Json, path: string, depth: number): void => {
    if (depth > MAX_DEPTH || typeof value !== "object" || value === null) return;
    const entries = Object.entries(value);
    const isKeyedById =
      isObject(value) && entries.length > 1 && entries.every(([name, item]) => /\d/.test(name) && isObject(item));
    if (!Array.isArray(value) && !isKeyedById)
      return entries.forEach(([name, inner]) => visit(inner, path + memberStep(name), depth + 1));
    const items = arrays.get(`${path}[*]`) ?? [];
    for (const [, item] of entries) {
      if (typeof item !== "object" || item === null) continue;
      items.push(item);
      arrays.set(`${path}[*]`, items);
      visit(item, `${path}[*]`, depth + 1);
    }
  };
  visit(root, "$", 0);
  return arrays;
}

export function jsonList(value: Json, examples: string[], markers: Settings = {}): FoundList | undefined {
  const lists = Array.from(arraysIn(value), ([json, rows]) => {
    const list = listOf({ ...markers, json }, rows.length, jsonFields(rows.slice(0, 500)), examples);
    // An array within each record, such as its variants, is longer than the list without being it.
    return { ...list, worth: list.worth * 0.3 ** (json.split("[*]").length - 2) };
  });
  return bestOf(lists, ({ worth }) => worth);
}

/** JSON in a script of its own, or assigned to a name in one. */
export function scriptList({ root, source }: Tree, examples: string[]): FoundList | undefined {
  const lists = selectCss("script", root, false).flatMap((script) => {
    if (!(script instanceof SourceElement)) return [];
    const code = source.slice(script.innerStart, script.innerEnd);
    const tag = source.slice(script.outerStart, script.innerStart);
    const starts = /json/.test(script.attribs.type ?? "")
      ? [{ start: tag.slice(Math.max(0, tag.search(/(?<=\s)(?:id|type)=/))), text: code }]
      : Array.from(
          code.matchAll(/[\w$.]{2,60}(?:["']\])?\s*=(?=\s*(?:[[{]|JSON\.parse\())/g),
          ({ 0: start, index }) => ({ start, text: code.slice(index + start.length) }),
        ).slice(0, 20);
    return starts.flatMap(({ start, text }) => {
      const value = readJson(text);
      // A nonce is another on every visit.
      const markers = { start: start.replace(/nonce=\S+?(?=[\s>])/, "(*)"), end: "</script>" };
      return (value !== undefined && jsonList(value, examples, markers)) || [];
    });
  });
  return bestOf(lists, ({ worth }) => worth);
}

export function csvList(source: string, examples: string[]): FoundList | undefined {
  const rows = readCsv(source, []);
  return Object.keys(rows[0] ?? {}).length > 1
    ? listOf({ csv: "true" }, rows.length, jsonFields(rows.slice(0, 500)), examples)
    : undefined;
}

function xmlFields(rows: Element[], tree: Tree): Field[] {
  const members = new Map<string, { names: string[]; values: Field["values"] }>();
  for (const [at, row] of rows.entries()) {
    const note = (css: string, names: string[], value: string): void => {
      const member = members.get(css) ?? {
        names: names.map((name) => name.replace(/^.*:/, "").replace(/^encoded$/, "content")),
        values: rows.map(() => undefined),
      };
      members.set(css, member);
      member.values[at] ??= value || undefined;
    };
    for (const [name, value] of Object.entries(row.attribs)) note(`@${name}`, [name], value);
    for (const element of descendantsOf(row).filter((each) => childrenOf(each).length === 0)) {
      const parent = parentOf(element);
      const names = parent && parent !== row ? [parent.name, element.name] : [element.name];
      const { rel } = element.attribs;
      const css = names.map(escapeName).join(" > ") + (rel ? `[rel=${quoted(rel)}]` : "");
      note(css, names, new NodePiece(element, tree).text);
      for (const name of ["href", "url", "term"])
        note(`${css}@${name}`, rel && rel !== "alternate" ? [rel] : names, element.attribs[name] ?? "");
    }
  }
  return Array.from(members, ([css, { names, values }]) => dataField(names, values, { css }));
}

export function xmlList(tree: Tree, examples: string[]): FoundList | undefined {
  const records = descendantsOf(tree.root).filter(
    (element) => childrenOf(element).length > 0 || Object.keys(element.attribs).length > 1,
  );
  const byName = groupBy(records, ({ name }) => name);
  const known = ["item", "entry"].find((name) => byName.has(name));
  const lists = [...byName].filter(([name, rows]) => (known ? name === known : rows.length > 1));
  return bestOf(
    lists.map(([name, rows]) =>
      listOf({ css: escapeName(name) }, rows.length, xmlFields(rows.slice(0, 500), tree), examples),
    ),
    ({ worth }) => worth + 0.01,
  );
}
