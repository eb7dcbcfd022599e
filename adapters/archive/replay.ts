import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync } from "node:fs";
import { Readable } from "node:stream";
import { promisify } from "node:util";
import zlib from "node:zlib";
import { messageOf, PageError, UsageError } from "../../engine/errors.ts";
import { type Secrets, secretsOf } from "../../engine/secrets/secrets.ts";
import type { Plan } from "../../rdf/plan.ts";
import { type Archive, type Exchange, isSuccess, type Middleware, type Reply } from "../http/exchange.ts";
import { archiveNames, type IndexEntry, readIndex, warcFileOf } from "./archive-files.ts";
import { requestKey } from "./request-key.ts";
import { readResponse } from "./warc.ts";

const gunzip = promisify(zlib.gunzip);
/** Up to here, unpacking takes less time than handing it to another thread. */
const SMALL_RECORD_BYTES = 64 * 1024;

type Entry = IndexEntry & { name: string };

/** A page outranks a "not modified", and that an outage or a refusal, however new they are. */
const worthOf = ({ status }: IndexEntry): number =>
  status === 304 ? 1 : status < 400 || status === 404 || status === 410 ? 2 : 0;

/** Answers a task's requests from its archive, and lets none through. */
export class Replay implements Archive {
  readonly #secrets: Secrets;
  readonly #descriptors = new Map<string, number>();

  static async open(plan: Plan, folder: string): Promise<Replay> {
    const entries = new Map<string, Entry>();
    let now: number | undefined;
    for (const name of archiveNames(folder))
      for await (const entry of readIndex(name)) {
        const rival = entries.get(entry.key);
        if (!rival || (worthOf(entry) - worthOf(rival) || entry.at - rival.at) >= 0)
          entries.set(entry.key, { ...entry, name });
        if (entry.now && worthOf(entry) > 0) now = Math.max(now ?? 0, entry.now);
      }
    if (now === undefined)
      throw new UsageError(
        "no-archive",
        `task "${plan.id}" has no archive in ${folder}; add <http archive="30d"/> and run it once without --replay`,
      );
    return new Replay(plan, entries, now);
  }

  private constructor(
    plan: Plan,
    private readonly entries: Map<string, Entry>,
    /** The `${now}` of the last run that the archive has. */
    readonly now: number,
  ) {
    this.#secrets = secretsOf(plan);
    // The archive has a filter's token only as its placeholder, for which any value will do.
    for (const { name } of this.#secrets.tokensOf(plan.filters.map(({ id }) => id)))
      this.#secrets.learn(name, `a1${randomUUID()}`);
  }

  readonly hops: Middleware = (exchange) => this.#answer(exchange, false);

  readonly renderings: Middleware = (exchange, next) =>
    exchange.render ? this.#answer(exchange, true) : next(exchange);

  close(): Promise<void> {
    for (const descriptor of this.#descriptors.values()) closeSync(descriptor);
    this.#descriptors.clear();
    return Promise.resolve();
  }

  async #answer(exchange: Exchange, isRendered: boolean): Promise<Reply> {
    const { purpose, url, save, validators } = exchange;
    const entry = this.entries.get(requestKey(exchange, this.#secrets, isRendered));
    // Nothing is asked of the site, so a robots.txt only tells which pages were left out on purpose.
    if (purpose === "robots" && (!entry || worthOf(entry) === 0))
      return { status: 404, headers: {}, url, bytes: Buffer.alloc(0) };
    if (!entry || (entry.status === 304 && !validators))
      throw new PageError(
        "not-archived",
        "the archive has no response to this request; run without --replay to fetch it",
      );
    const { fields, ...response } = readResponse(await this.#read(entry));
    const reply: Reply = {
      ...response,
      url: isRendered ? new URL(fields["warc-target-uri"] ?? url) : url,
      charset: fields["sluicebox-charset"],
      capturedAt: entry.now ?? entry.at,
    };
    if (save && isSuccess(reply)) reply.savedAt = await save(Readable.from([reply.bytes]), reply);
    return reply;
  }

  async #read({ name, offset, length }: Entry): Promise<Buffer> {
    try {
      const descriptor = this.#descriptors.get(name) ?? openSync(warcFileOf(name), "r");
      this.#descriptors.set(name, descriptor);
      const member = Buffer.allocUnsafe(length);
      if (readSync(descriptor, member, 0, length, offset) < length) throw new Error("the file is cut short");
      return length <= SMALL_RECORD_BYTES ? zlib.gunzipSync(member, { chunkSize: 128 * 1024 }) : await gunzip(member);
    } catch (error) {
      throw new PageError("archive", `its record in ${warcFileOf(name)} cannot be read: ${messageOf(error)}`);
    }
  }
}
