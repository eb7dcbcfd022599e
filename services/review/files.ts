// The files of a record: addresses until it is approved, and stored copies from then on.
import { existsSync } from "node:fs";
import path from "node:path";
import { decodeHTMLAttribute } from "entities/decode";
import type { Fetcher } from "../../engine/contracts/fetcher.ts";
import { PageError } from "../../engine/errors.ts";
import { type Layout, type RecordPayload, rowsIn } from "../../engine/records/record-view.ts";
import type { PlacedRow } from "../../engine/records/rows.ts";
import { asList, type Scalar, type Value } from "../../engine/values.ts";
import { isWebAddress, withoutFragment } from "../../engine/web/address.ts";
import { assetsIn, mapAssets } from "../../engine/web/assets.ts";
import type { Column } from "../../rdf/plan.ts";
import { isS3Address } from "../../rdf/s3-address.ts";

/** The store names a file by its content's hash. */
const STORED_ASSET = /\s(?:src|poster|data|href)="([^"]*[/\\][\da-f]{16,}(?:\.\w+)?)"/g;

interface FileField {
  row: PlacedRow;
  column: Column;
}

function fileFields({ columns }: Layout, payload: RecordPayload): FileField[] {
  const withFiles = columns.filter(({ type, assets }) => type === "file" || assets);
  return rowsIn(payload).flatMap((row) =>
    withFiles.filter(({ filter }) => filter === row.filter).map((column) => ({ row, column })),
  );
}

function addressesIn({ row, column }: FileField): string[] {
  const values = asList(row.values[column.id]).map(String);
  return column.assets ? values.flatMap(assetsIn) : values.filter(isWebAddress);
}

/** A record that was held for drift has had its files stored by its run. */
export function localFilesIn({ type, assets }: Column, value: Value): string[] {
  const values = asList(value).map(String);
  if (!assets) return type === "file" ? values.filter((each) => !isWebAddress(each)) : [];
  const links = values.flatMap((html) => Array.from(html.matchAll(STORED_ASSET), ([, link = ""]) => link));
  return links.map((link) => decodeHTMLAttribute(link)).filter((link) => path.isAbsolute(link));
}

export function downloadsOf(layout: Layout, payload: RecordPayload): string[] {
  return [...new Set(fileFields(layout, payload).flatMap(addressesIn))];
}

export function missingFiles(layout: Layout, payload: RecordPayload): string[] {
  return fileFields(layout, payload)
    .flatMap(({ row, column }) => localFilesIn(column, row.values[column.id] ?? null))
    .filter((file) => !isS3Address(file) && !existsSync(file));
}

/** Downloads the files of approved records, each address once. */
export class FileFetcher {
  readonly #paths = new Map<string, Promise<string>>();

  constructor(private readonly openFetcher: () => Promise<Fetcher>) {}

  /** Points a record's values at stored copies. Throws a PageError unless every file is had. */
  async store(layout: Layout, payload: RecordPayload): Promise<void> {
    for (const field of fileFields(layout, payload)) {
      const { row, column } = field;
      const download = async (url: string): Promise<[string, string]> => [url, await this.#pathOf(url, row)];
      const paths = new Map(await Promise.all(addressesIn(field).map(download)));
      const stored = (value: Scalar): Scalar => {
        if (typeof value !== "string") return value;
        return column.assets ? mapAssets(value, (url) => paths.get(url)) : (paths.get(value) ?? value);
      };
      const value = row.values[column.id] ?? null;
      row.values[column.id] = Array.isArray(value) ? value.map(stored) : stored(value);
    }
  }

  #pathOf(address: string, row: PlacedRow): Promise<string> {
    const url = withoutFragment(address);
    const found = this.#paths.get(url) ?? this.#download(url, String(row.values._url));
    this.#paths.set(url, found);
    return found;
  }

  async #download(url: string, referer: string): Promise<string> {
    const fetcher = await this.openFetcher();
    const outcome = await fetcher.download(url, referer).catch((error: unknown) => {
      if (error instanceof PageError) return { kind: "failed" as const, reason: error.message };
      throw error;
    });
    if (outcome.kind === "file") return outcome.path;
    const cure = "cut it out or correct its address, or approve the record again later";
    throw new PageError("missing-file", `${url} could not be downloaded (${outcome.reason}); ${cure}`);
  }
}
