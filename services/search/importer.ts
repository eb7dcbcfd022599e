import { readFile, stat } from "node:fs/promises";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { glob } from "tinyglobby";
import { codeOf, diskError, messageOf, SluiceError } from "../../engine/errors.ts";
import { readDocument } from "../../filters/document/read-document.ts";
import { withIsoDate } from "../../filters/index/fields.ts";
import { contentOf, digestOfContent, type SearchDocument, textOf } from "../../search/document.ts";
import { SearchError } from "../../search/errors.ts";
import { type Item, readCatalogue, readJsonLines, readTable, withStandardNames } from "./catalogues.ts";

const READERS: Record<string, (bytes: Buffer) => Iterable<Item>> = {
  ".jsonl": readJsonLines,
  ".ndjson": readJsonLines,
  ".json": readJsonLines,
  ".csv": readTable,
  ".tsv": readTable,
  ".xml": readCatalogue,
  ".rdf": readCatalogue,
};
const MAX_WARNINGS = 10;

export interface ImportOptions {
  source?: string;
  state: string;
  warn: (message: string) => void;
  fail: (message: string) => void;
}

/** Reads what `sluice index add` is given. A file or an entry that cannot be read is named, and fails alone. */
export class Importer {
  failures = 0;
  #warnings = 0;
  readonly #seen = new Set<string>();
  readonly #clock = { now: Date.now(), timezone: undefined };

  constructor(private readonly options: ImportOptions) {}

  async *read(paths: string[]): AsyncGenerator<SearchDocument> {
    for (const place of paths) {
      const source = this.options.source ?? (place === "-" ? "" : path.parse(path.resolve(place)).name);
      if (place === "-" || !(await stat(place)).isDirectory()) yield* this.#file(place, source, false);
      else for (const file of await this.#filesIn(place)) yield* this.#file(file, source, true);
    }
  }

  /** Hidden files, Office's lock files and the state folder are no documents. */
  async #filesIn(folder: string): Promise<string[]> {
    const state = path.resolve(this.options.state) + path.sep;
    const files = (await glob("**", { cwd: folder, ignore: ["**/~$*"] })).map((file) => path.join(folder, file));
    return files.filter((file) => !path.resolve(file).startsWith(state)).sort();
  }

  async *#file(file: string, source: string, isInFolder: boolean): AsyncGenerator<SearchDocument> {
    try {
      const bytes = await (file === "-" ? buffer(process.stdin) : readFile(file));
      const reader = isInFolder ? undefined : READERS[file === "-" ? ".jsonl" : path.extname(file).toLowerCase()];
      let count = 0;
      for (const item of reader ? reader(bytes) : [await wholeFile(file, bytes)]) {
        count++;
        const document = this.#document(item, `${file}${item.place}`, source);
        if (document) yield document;
      }
      if (count === 0) this.#fail(`${file}: it holds no documents`);
    } catch (error) {
      const known = error instanceof SluiceError ? error : diskError(error, "it cannot be read");
      if (isInFolder && codeOf(error) === "unknown-format") this.#warn(`${file}: skipped, as it is no document`);
      else this.#fail(`${file}: ${known?.message ?? messageOf(error)}`);
    }
  }

  #document({ values, problem }: Item, place: string, source: string): SearchDocument | undefined {
    if (!values) return this.#fail(`${place}: ${problem}`);
    try {
      const named = withStandardNames(values);
      const content = contentOf(named);
      const { fields, weight } = content;
      if (Object.keys(fields).length === 0) this.#warn(`${place}: it has no text, so no word will find it`);
      const id = textOf(named.id) || fields.url || digestOfContent(content);
      if (this.#seen.has(id)) this.#warn(`${place}: it replaces an earlier entry with the same id, "${id}"`);
      this.#seen.add(id);
      if (!withIsoDate(fields, this.#clock))
        this.#warn(
          `${place}: the date "${fields.date}" is unclear, so no date filter finds it; write it as 2026-03-01`,
        );
      return { source, ...fields, weight, id };
    } catch (error) {
      if (error instanceof SearchError) return this.#fail(`${place}: ${error.message}`);
      throw error;
    }
  }

  #fail(message: string): undefined {
    this.failures++;
    this.options.fail(message);
  }

  #warn(message: string): void {
    if (++this.#warnings <= MAX_WARNINGS) this.options.warn(message);
    else if (this.#warnings === MAX_WARNINGS + 1) this.options.warn("further warnings are not shown");
  }
}

async function wholeFile(file: string, bytes: Buffer): Promise<Item> {
  const { kind, title, text } = await readDocument(bytes, file);
  const [id, { mtime }] = [path.resolve(file), await stat(file)];
  const date = mtime.toISOString().slice(0, 10);
  return {
    place: "",
    values: { id, title: title ?? path.basename(file), body: text, kind, date, url: pathToFileURL(id).href },
  };
}
