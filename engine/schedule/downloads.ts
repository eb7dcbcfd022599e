import { existsSync } from "node:fs";
import type { Column } from "../../rdf/plan.ts";
import { isS3Address } from "../../rdf/s3-address.ts";
import type { Absence, StoredFile } from "../contracts/fetcher.ts";
import { PageError } from "../errors.ts";
import { downloadsOf } from "../read/files.ts";
import type { RecordPayload } from "../records/record-view.ts";
import type { PlacedRow } from "../records/rows.ts";
import { digestOf, type Scalar } from "../values.ts";
import { withoutFragment } from "../web/address.ts";
import { mapAssets } from "../web/assets.ts";
import type { JobContext } from "../run/context.ts";
import { KeyedQueue } from "../waiting.ts";

type Download = StoredFile | Absence | { kind: "failed"; code: string; message: string };

/** A `file` that fails holds back its record, and an `asset` does not. */
type Need = "file" | "asset" | "skipped";

/** A bucket is not asked about a file that nothing else asks about. */
const isStillThere = ({ path }: StoredFile): boolean => isS3Address(path) || existsSync(path);

/** Downloads the files and assets of records, each address once in a run. */
export class Downloads {
  readonly #addresses = new KeyedQueue();

  constructor(private readonly context: JobContext) {}

  /** Points a record's values at stored copies. Throws a PageError if a `file` key's download fails. */
  async store(payload: RecordPayload): Promise<void> {
    for (const { row, column, urls } of downloadsOf(this.context.topology, payload)) {
      const paths = await this.#pathsOf(row, column, urls);
      const stored = (value: Scalar): Scalar => {
        if (typeof value !== "string") return value;
        return column.assets ? mapAssets(value, (url) => paths.get(url)) : (paths.get(value) ?? null);
      };
      const value = row.values[column.id] ?? null;
      if (!column.assets && paths.size < urls.length) row.unread = [...(row.unread ?? []), column.id];
      row.values[column.id] = Array.isArray(value) ? value.map(stored) : stored(value);
    }
  }

  async get(url: string, referer: string): Promise<StoredFile | Absence> {
    const download = await this.#download(url, referer, "file");
    if (download.kind === "failed") throw new PageError(download.code, download.message);
    return download;
  }

  /** By address. One that is not to be had is left out, with a warning. */
  async #pathsOf(row: PlacedRow, column: Column, urls: string[]): Promise<Map<string, string>> {
    const referer = String(row.values._url);
    const need = row.revisit?.skipped ? "skipped" : column.assets ? "asset" : "file";
    const downloads = await Promise.all(
      urls.map(async (url) => ({ url, download: await this.#download(url, referer, need) })),
    );
    const paths = new Map<string, string>();
    for (const { url, download } of downloads) {
      if (download.kind === "file") {
        paths.set(url, download.path);
        continue;
      }
      const reason = download.kind === "failed" ? download.message : download.reason;
      if (download.kind === "failed" && !column.assets)
        throw new PageError(download.code, `key "${column.id}" could not download ${url}: ${reason}`);
      const result = column.assets ? "keeps the remote address" : "is null for";
      this.context.warn(`key "${row.filter}.${column.id}" ${result} ${url}: ${reason}`);
    }
    return paths;
  }

  /** The files of a page that `revisit` skipped are skipped with it. */
  async #download(url: string, referer: string, need: Need): Promise<Download> {
    const { journal, state } = this.context;
    const key = digestOf(["download", withoutFragment(url)]);
    const leave = await this.#addresses.enter(key);
    try {
      const known = state.shared && (await journal.cached(key));
      if (known?.run === state.run.id) return JSON.parse(known.text) as Download;
      return await journal.exclusively(key, () => this.#obtain(key, url, referer, need));
    } finally {
      leave();
    }
  }

  async #obtain(key: string, url: string, referer: string, need: Need): Promise<Download> {
    const { journal, state } = this.context;
    const earlier = await journal.cached(key);
    const before = earlier && (JSON.parse(earlier.text) as Download);
    if (before && earlier.run === state.run.id) return before;
    const copy = before?.kind === "file" ? before : undefined;
    const fresh = copy && need === "skipped" && isStillThere(copy) ? copy : await this.#fetch(url, referer, copy);
    // A file that is not to be had says nothing about the stored copy.
    const isAway = fresh.kind !== "file" && (fresh.kind !== "failed" || need === "asset");
    const download = isAway && copy && isStillThere(copy) ? copy : fresh;
    if (download !== fresh) this.context.warn(`${url} cannot be downloaded now, so its earlier copy stays`);
    const isFile = download.kind === "file";
    const entry = {
      key,
      run: state.run.id,
      checkedAt: Date.now(),
      keep: isFile,
      failed: !isFile,
      text: JSON.stringify(download),
    };
    journal.add({ cache: [entry], counts: isFile && download !== copy ? { files: 1 } : {} });
    return download;
  }

  async #fetch(url: string, referer: string, earlier: StoredFile | undefined): Promise<Download> {
    try {
      return await this.context.fetcher.download(withoutFragment(url), referer, earlier);
    } catch (error) {
      if (!(error instanceof PageError)) throw error;
      return { kind: "failed", code: error.code, message: this.context.redact(error.message) };
    }
  }
}
