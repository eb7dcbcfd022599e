import { readFile } from "node:fs/promises";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { Politeness } from "../../adapters/http/politeness.ts";
import type { Fetcher, Page } from "../../engine/contracts/fetcher.ts";
import { codeOf, messageOf, PageError } from "../../engine/errors.ts";
import { packageFile } from "../../engine/package.ts";
import { exported } from "../../engine/records/stored.ts";
import type { ExportedRecord, Json } from "../../engine/values.ts";
import { hostOf, isWebAddress } from "../../engine/web/address.ts";
import type { PageResult } from "../../engine/workers/protocol.ts";
import { WorkerPool } from "../../engine/workers/worker-pool.ts";
import { groupBy } from "../../filters/outline/runs.ts";
import type { Plan } from "../../rdf/plan.ts";
import { compileFromOptions } from "./load.ts";

/** A page to give to a class: an address, or a file with what is known of where it came from. */
export interface DirectSource {
  page: string;
  url?: string;
  charset?: string;
  now?: number;
}

const MAX_FURTHER_PAGES = 200;
/** What these find on one page of a site helps on its others. */
const LEARNING_CLASSES = new Set(["events"]);
const escapeXml = (text: string): string =>
  text.replace(/[<&"$]|\{(?=page\})/g, (character) => `&#${character.charCodeAt(0)};`);

/** Runs one filter class on pages without a rule file or a state folder. What the class remembers lasts until `close`. */
export class DirectExtraction {
  readonly #workers = new WorkerPool(packageFile("dist/app/worker.js"));
  readonly #stateBySite = new Map<string, Record<string, Json>>();
  #fetcher: Promise<Fetcher> | undefined;

  private constructor(
    private readonly plan: Plan,
    private readonly className: string,
  ) {}

  /** `addresses` are those that the user named, which may therefore be private. */
  static async open(
    className: string,
    options: Record<string, string>,
    addresses: string[],
  ): Promise<DirectExtraction> {
    const optionElements = Object.entries(options).map(
      ([name, value]) => `<option name="${escapeXml(name)}" value="${escapeXml(value)}"/>`,
    );
    const allowed = addresses
      .filter(isWebAddress)
      .map((address) => `<allow host="${escapeXml(new URL(address).origin)}"/>`);
    const rule = `<task id="extract"><http>${allowed.join("")}</http><filter id="${className}" class="${className}" in=".">${optionElements.join("")}</filter></task>`;
    return new DirectExtraction(await compileFromOptions("(extract)", rule, process.cwd()), className);
  }

  /** Further pages that the class asks for are fetched only for a source that is itself an address. */
  async rowsOf(source: DirectSource, warn: (message: string) => void): Promise<ExportedRecord[]> {
    const { className } = this;
    const isRemote = isWebAddress(source.page);
    const queue: { url: string; data?: Json }[] = [{ url: source.page }];
    const rows: ExportedRecord[] = [];
    for (const [index, { url, data }] of queue.entries()) {
      if (index === MAX_FURTHER_PAGES)
        warn(`${source.page}: only ${MAX_FURTHER_PAGES} pages were read; a rule file reads on`);
      const found =
        index === 0 && !isRemote
          ? await readPage(source)
          : isRemote && index < MAX_FURTHER_PAGES
            ? await this.#fetch(url, index === 0)
            : undefined;
      const page = found ? { ...found, status: 200 } : { url, contentType: "", bytes: new Uint8Array(), status: 404 };
      const state = this.#stateBySite.get(hostOf(page.url)) ?? {};
      this.#stateBySite.set(hostOf(page.url), state);
      const job = {
        filters: [className],
        now: source.now ?? Date.now(),
        ancestors: {},
        state: { [className]: state },
        data,
      };
      const { results, warnings, remembered } = JSON.parse(
        await this.#workers.extract(this.plan, { ...job, source: { kind: "page", ...page } }),
      ) as PageResult;
      warnings.forEach(warn);
      for (const { key, value } of remembered) {
        if (value === null) delete state[key];
        else state[key] = value;
      }
      for (const { values } of results[0]?.rows ?? [])
        rows.push(
          exported(this.plan.columns, Object.fromEntries(this.plan.columns.map(({ id }) => [id, values[id] ?? null]))),
        );
      for (const request of found ? (results[0]?.requests ?? []) : [])
        if (request.data !== undefined || !queue.some((earlier) => earlier.url === request.url)) queue.push(request);
    }
    return rows;
  }

  /** Reads saved pages once for what they teach, so that their order does not matter. Failures are reported later. */
  async learnFrom(sources: DirectSource[]): Promise<void> {
    if (!LEARNING_CLASSES.has(this.className)) return;
    const saved = sources.filter(({ page }) => !isWebAddress(page));
    const bySite = groupBy(saved, ({ url }) => (url ? hostOf(url) : ""));
    for (const source of [...bySite.values()].filter(({ length }) => length > 1).flat())
      await this.rowsOf(source, () => undefined).catch((error: unknown) => {
        if (!(error instanceof PageError)) throw error;
      });
  }

  async close(): Promise<void> {
    await Promise.all([this.#workers.close(), this.#fetcher?.then((fetcher) => fetcher.close())]);
  }

  async #fetch(url: string, isFirst: boolean): Promise<Page | undefined> {
    this.#fetcher ??= import("../../adapters/http/web-fetcher.ts").then(({ WebFetcher }) => {
      const unused = { filesFolder: "", cookieFile: "", readForm: () => Promise.resolve(undefined) };
      return new WebFetcher({
        plan: this.plan,
        politeness: new Politeness(),
        signal: new AbortController().signal,
        ...unused,
      });
    });
    const response = await (await this.#fetcher).fetch({ method: "GET", url, headers: {} });
    if (response.kind === "page") return response.page;
    if (isFirst && "reason" in response) throw new PageError(response.kind, response.reason);
    return undefined;
  }
}

async function readPage({ page, url, charset }: DirectSource): Promise<Page> {
  try {
    // A recorded charset is a label like a header's, which the bytes may overrule.
    return {
      url: url ?? pathToFileURL(path.resolve(page)).href,
      contentType: charset ? `text/html; charset=${charset}` : "",
      bytes: await readFile(page),
    };
  } catch (error) {
    throw new PageError("file", codeOf(error) === "ENOENT" ? "there is no such file" : messageOf(error), {
      cause: error,
    });
  }
}
