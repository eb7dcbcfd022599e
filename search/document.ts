import { hash } from "node:crypto";
import { SearchError } from "./errors.ts";
import { fold } from "./text/fold.ts";
import { eachRun, tokensOfFolded } from "./text/tokens.ts";
import { CHINESE_WORD, wordsOf } from "./text/words.ts";

/** What is indexed. Every key but `id` and `weight` is a field. A list is joined, and an empty value is left out. */
export interface SearchDocument {
  id: string | number;
  /** Multiplies its score. Default: 1. */
  weight?: number | string | null;
  [field: string]: unknown;
}

/** The FTS5 columns and their weights. Names are one letter long, since one is read back with every occurrence. */
export const COLUMNS = [
  { field: "title", name: "t", weight: 3 },
  { field: "keywords", name: "k", weight: 2.5 },
  { field: "describe", name: "d", weight: 1.5 },
  { field: "author", name: "a", weight: 1.5 },
  { field: "publisher", name: "p", weight: 1 },
  { field: "kind", name: "n", weight: 1 },
  { field: "url", name: "u", weight: 0.3 },
  { field: "body", name: "b", weight: 1 },
  { field: "other", name: "o", weight: 1 },
] as const;
const OTHER = COLUMNS.length - 1;
/** These describe the collection, so plain words do not find them. */
const ONLY_BY_NAME = ["source", "date"];
const NO_WORDS = [...ONLY_BY_NAME, "url"];

/** Of an analysis that waits in a run's state. Other tokens also need a new format of the index: see store/schema.ts. */
export const ANALYSIS_VERSION = 2;

export type Fields = Record<string, string>;

/** All the text work that indexing needs, as plain data, so that it can be done on another thread. */
export type Analysis = {
  version: number;
  /** The tokens of each column. */
  columns: string[];
  /** The number of tokens in the body. */
  length: number;
  /** Each of its words once, between spaces. */
  words: string;
};

export type Content = { fields: Fields; weight: number; analysis?: Analysis };

export const fieldName = (key: string): string => fold(key).replace(/[^\p{L}\p{N}]+/gu, "_");

/** The column of a standard field. Any other field is found by its tagged tokens. */
export function columnOf(field: string): number | undefined {
  const index = COLUMNS.findIndex((column) => column.field === field);
  return index < 0 || index === OTHER ? undefined : index;
}

export const tagged = (field: string, token: string): string => `_${field}_${token}`;

export function toWeight(value: unknown): number {
  const weight = Number(
    textOf(value)
      .normalize("NFKC")
      .replace(/^(\d+),(\d\d?)$/, "$1.$2") || 1,
  );
  if (weight > 0 && weight <= 1000) return weight;
  throw new SearchError("bad-weight", `the weight "${textOf(value)}" must be a number above 0 and at most 1000`);
}

export function textOf(value: unknown): string {
  if (typeof value === "string") return value.trim();
  if (value instanceof Date) return value.toJSON() ?? "";
  if (typeof value === "object")
    return Object.values(value ?? {})
      .map(textOf)
      .filter(Boolean)
      .join(", ");
  return ["number", "bigint", "boolean"].includes(typeof value) ? (value as number).toString() : "";
}

export function contentOf(document: Record<string, unknown>): Content {
  const fields = new Map<string, string>();
  for (const [key, value] of Object.entries(document)) {
    const [name, text] = [fieldName(key), textOf(value)];
    if (text) fields.set(name, fields.has(name) ? `${fields.get(name)}, ${text}` : text);
  }
  const weight = toWeight(fields.get("weight"));
  for (const name of ["id", "weight"]) fields.delete(name);
  return { fields: Object.fromEntries(fields), weight };
}

export function digestOfContent({ fields, weight }: Content): string {
  return hash("sha256", JSON.stringify([fields, weight])).slice(0, 32);
}

export function analyse(fields: Fields): Analysis {
  const columns = COLUMNS.map(() => "");
  const words = new Set<string>();
  let length = 0;
  for (const [field, text] of Object.entries(fields)) {
    const folded = fold(text);
    const tokens = tokensOfFolded(folded);
    const column = columnOf(field);
    if (column !== undefined) columns[column] = tokens.join(" ");
    else {
      // The tagged copy also keeps a phrase from running on into the next field.
      if (!ONLY_BY_NAME.includes(field)) columns[OTHER] += `${tokens.join(" ")} `;
      columns[OTHER] += `${tokens.map((token) => tagged(field, token)).join(" ")} `;
    }
    if (field === "body") length = tokens.length;
    if (!NO_WORDS.includes(field)) wordsOf(folded, words, field !== "body");
    // An author's keywords are words, whatever the dictionary says.
    if (field === "keywords") eachRun(folded, (run) => void (CHINESE_WORD.test(run) && words.add(run)));
  }
  return { version: ANALYSIS_VERSION, columns, length, words: [...words].join(" ") };
}

/** Gives a source to a document that has none, without analysing the rest again. */
export function tagSource(content: Content, source: string): Content {
  const { fields, analysis } = content;
  if (fields.source) return content;
  const columns = analysis?.columns.with(OTHER, `${analysis.columns[OTHER]}${analyse({ source }).columns[OTHER]}`);
  return { ...content, fields: { ...fields, source }, analysis: analysis && columns && { ...analysis, columns } };
}
