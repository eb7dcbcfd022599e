// Thousands of jobs and records may stand under one row with a long value. They refer to it, and it is stored once.
import { randomUUID } from "node:crypto";
import { digestOfText, type Json } from "../values.ts";
import type { PlacedRow } from "./rows.ts";

/** A value as JSON, under its digest. */
export interface SharedText {
  digest: string;
  json: string;
}

/** A reference is a string that opens with an escape which JSON.stringify never writes, so no value can pass for one. */
export const REFERENCE_START = '"\\u0023';
const REFERENCE = /"\\u0023([\da-f]{32})"/g;
/** Stands for that escape while JSON is written or read. */
const MARK = randomUUID();

/** A record's own value is seldom in another, so it is looked at only if it is very long. */
const LEAST_LENGTH = { above: 256, own: 16_384 };
/** A value is shared once its copies would take up this much. */
const WORTH_SHARING = 64 * 1024;
const LEAST_COPIES = 3;
const MOST_REMEMBERED = 16 * 1024 * 1024;

interface Known {
  copies: number;
  length: number;
  shared?: SharedText;
  isStored?: boolean;
}

export function referencesIn(json: string): string[] {
  return json.includes(REFERENCE_START) ? Array.from(json.matchAll(REFERENCE), ([, digest = ""]) => digest) : [];
}

/** Puts the values in place of their references. */
export function withTexts(json: string, textOf: (digest: string) => string): string {
  return json.includes(REFERENCE_START) ? json.replace(REFERENCE, (_, digest: string) => textOf(digest)) : json;
}

/** Writes and reads the JSON of a run's jobs and records. Each thread has its own. */
export class SharedTexts {
  readonly #strings = new Map<string, Known>();
  /** By their JSON. */
  readonly #lists = new Map<string, Known>();
  #listsMet = new WeakMap<object, Known>();
  readonly #loaded = new Map<string, Promise<Json>>();
  #remembered = 0;

  constructor(private readonly load: (digest: string) => Promise<string>) {}

  /** `rows` are those in the data that others may have too. New texts are added to `texts`, and must commit with it. */
  stringify(data: object, rows: PlacedRow[], texts: SharedText[], own?: PlacedRow): string {
    let shared: Map<unknown, string> | undefined;
    for (const row of rows) {
      const least = row === own ? LEAST_LENGTH.own : LEAST_LENGTH.above;
      for (const values of row.documents ? [row.values, ...row.documents] : [row.values])
        for (const key in values) {
          const value = values[key];
          const text = isLong(value, least) ? this.#count(value, texts) : undefined;
          if (text) (shared ??= new Map()).set(value, MARK + text.digest);
        }
    }
    if (!shared) return JSON.stringify(data);
    return JSON.stringify(data, (_, value: unknown) => shared.get(value) ?? value).replaceAll(
      `"${MARK}`,
      REFERENCE_START,
    );
  }

  /** All that refer to one value get the same string or array. */
  async parse<Data>(json: string): Promise<Data> {
    if (!json.includes(REFERENCE_START)) return JSON.parse(json) as Data;
    const values = new Map<unknown, Json>();
    for (const digest of referencesIn(json)) values.set(MARK + digest, await this.#valueOf(digest));
    const marked = json.replaceAll(REFERENCE_START, `"${MARK}`);
    return JSON.parse(marked, (_, value: unknown) => values.get(value) ?? value) as Data;
  }

  #count(value: string | Json[], texts: SharedText[]): SharedText | undefined {
    const known = this.#knownOf(value);
    known.copies++;
    if (!known.shared && known.copies >= LEAST_COPIES && known.copies * known.length >= WORTH_SHARING) {
      const json = JSON.stringify(value);
      known.shared = { digest: digestOfText(json), json };
    }
    if (known.shared && !known.isStored && !texts.includes(known.shared)) texts.push(known.shared);
    return known.shared;
  }

  #knownOf(value: string | Json[]): Known {
    const isList = typeof value !== "string";
    let known = isList ? this.#listsMet.get(value) : undefined;
    if (known) return known;
    const [all, text] = isList ? [this.#lists, JSON.stringify(value)] : [this.#strings, value];
    known = all.get(text);
    if (!known) {
      if ((this.#remembered += text.length) > MOST_REMEMBERED) this.#forget(text.length);
      all.set(text, (known = { copies: 0, length: text.length }));
    }
    if (isList) this.#listsMet.set(value, known);
    return known;
  }

  #valueOf(digest: string): Promise<Json> {
    let loading = this.#loaded.get(digest);
    if (loading) return loading;
    loading = this.load(digest).then((json) => {
      const value = JSON.parse(json) as string | Json[];
      Object.assign(this.#knownOf(value), { shared: { digest, json }, isStored: true });
      this.#loaded.set(digest, loading as Promise<Json>);
      return value;
    });
    this.#loaded.set(digest, loading);
    return loading;
  }

  #forget(remembered: number): void {
    for (const map of [this.#strings, this.#lists, this.#loaded]) map.clear();
    [this.#listsMet, this.#remembered] = [new WeakMap(), remembered];
  }
}

function isLong(value: Json | undefined, least: number): value is string | Json[] {
  if (typeof value === "string") return value.length >= least;
  if (!Array.isArray(value)) return false;
  let length = 0;
  return value.some((item) => (length += typeof item === "string" ? item.length : 8) >= least);
}
