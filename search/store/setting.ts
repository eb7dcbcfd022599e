// One entry of the settings, checked and in the form in which it is stored.
import { COLUMNS, toWeight } from "../document.ts";
import { SearchError } from "../errors.ts";
import { foldName } from "../text/fold.ts";
import { phraseOf } from "../text/tokens.ts";

export interface Setting {
  list: string;
  key: string;
  value: string;
}

/** An entry of `synonyms` is a group of words between commas. */
export type WordList = "blocked" | "dictionary" | "synonyms";
export type WeightKind = "field" | "source" | "document";

export const membersOf = (group: string): string[] =>
  group
    .split(/[,，;；、=\t]/)
    .map((word) => word.trim())
    .filter(Boolean);

/** The entries in what was typed. Several words may stand in one text, between commas; "1,000" is one. */
export function entriesIn(list: WordList, typed: string[]): string[] {
  if (list === "synonyms") return typed;
  return typed.flatMap((text) => {
    const words = text.split(/(?<!\d),|,(?!\d{3}(?!\d))|[，;；、\t\r\n]/).filter((word) => word.trim() !== "");
    return words.length > 0 ? words.map((word) => word.trim()) : [text];
  });
}

function keyOf(list: WordList, entry: string): string {
  return list === "synonyms" ? membersOf(entry).map(foldName).sort().join(",") : foldName(entry);
}

/** Where the entries may be stored. A cluster's list can still hold several words as one entry, as they were typed. */
export function keysOf(list: WordList, typed: string[]): string[] {
  return [...new Set([...typed, ...entriesIn(list, typed)].map((entry) => keyOf(list, entry)))];
}

export function wordSettings(list: WordList, typed: string[]): Setting[] {
  return entriesIn(list, typed).map((entry) => {
    const words = list === "synonyms" ? membersOf(entry) : [entry];
    if (list === "synonyms" && words.length < 2)
      throw new SearchError("bad-word", `"${entry}" is no group of synonyms; write two or more, between commas`);
    if (!words.every(isSearchable))
      throw new SearchError("bad-word", `"${entry}" has a word without a letter or digit, which no query can have`);
    return { list, key: keyOf(list, entry), value: words.join(", ") };
  });
}

export const isSearchable = (word: string): boolean => phraseOf(word).length > 0;

export function weightSetting(kind: WeightKind, name: string, weight: number | string): Setting {
  if (kind === "field" && !COLUMNS.some(({ field }) => field === name)) {
    const known = COLUMNS.map(({ field }) => field).join(", ");
    throw new SearchError("bad-weight", `the field "${name}" has no weight of its own; choose from ${known}`);
  }
  return { list: kind, key: kind === "source" ? foldName(name) : name, value: String(toWeight(weight)) };
}

export function loggingSetting(isOn: boolean): Setting {
  return { list: "switch", key: "log", value: isOn ? "on" : "off" };
}

/** The stored weights of one kind, over its defaults. */
export function weightsFrom(kind: WeightKind, stored: Map<string, string>): Map<string, number> {
  const defaults = kind === "field" ? COLUMNS.map(({ field, weight }) => [field, weight] as const) : [];
  return new Map([...defaults, ...[...stored].map(([name, value]) => [name, Number(value)] as const)]);
}
