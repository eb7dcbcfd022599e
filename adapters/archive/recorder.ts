import { readFile, stat } from "node:fs/promises";
import { promisify } from "node:util";
import zlib from "node:zlib";
import { diskError } from "../../engine/errors.ts";
import { type Secrets, secretsOf } from "../../engine/secrets/secrets.ts";
import { KeyedQueue } from "../../engine/waiting.ts";
import { bytesOf, LARGE_BYTES } from "../../engine/workers/held-bodies.ts";
import { headersReadBy, type Plan } from "../../rdf/plan.ts";
import type { Archive, Exchange, Middleware, Reply } from "../http/exchange.ts";
import { ArchiveWriter, tidyArchive } from "./archive-files.ts";
import { archivedAddress, requestKey, withoutCredentials } from "./request-key.ts";
import { newRecordId, requestBlock, responseBlock, warcRecord } from "./warc.ts";

const gzip = promisify(zlib.gzip);
const COMPRESSION = { level: 3 };

/** Keeps a task's responses, without secrets. */
export class Recorder implements Archive {
  readonly #writer: ArchiveWriter;
  readonly #secrets: Secrets;
  readonly #headersInUse: string[];
  readonly #largeBodies = new KeyedQueue();
  /** Answers with a token, which can be taken out only once a filter has read it. */
  readonly #withTokens: [Exchange, Reply, boolean][] = [];

  static async open(plan: Plan, folder: string, keepMs: number): Promise<Recorder> {
    await tidyArchive(folder, keepMs).catch((error: unknown) => {
      throw diskError(error, folder) ?? error;
    });
    return new Recorder(plan, folder);
  }

  private constructor(plan: Plan, folder: string) {
    this.#writer = new ArchiveWriter(folder);
    this.#secrets = secretsOf(plan);
    this.#headersInUse = headersReadBy(plan.filters);
  }

  readonly hops: Middleware = async (exchange, next) => {
    // A 304 would leave the archive without the page. A file that has not changed is still in the files folder.
    const isConditional = exchange.validators && exchange.purpose !== "file";
    const reply = await next(isConditional ? { ...exchange, headers: withoutConditions(exchange.headers) } : exchange);
    await this.#keep(exchange, reply, false);
    return reply;
  };

  readonly renderings: Middleware = async (exchange, next) => {
    const reply = await next(exchange);
    if (exchange.render) await this.#keep(exchange, reply, true);
    return reply;
  };

  async close(): Promise<void> {
    const secrets = this.#secrets;
    const knowsTokens = secrets.all.every(({ name, source }) => !source || secrets.valueOf(name));
    for (const held of knowsTokens ? this.#withTokens.splice(0) : []) await this.#write(...held);
    this.#writer.close();
  }

  async #keep(exchange: Exchange, reply: Reply, isRendered: boolean): Promise<void> {
    // A login's answers hold credentials, as may what a browser asks for by itself. Neither comes with a `now`.
    if (exchange.now === undefined && exchange.purpose !== "file" && exchange.purpose !== "robots") return;
    if (exchange.givesToken)
      return void this.#withTokens.push([exchange, { ...reply, bytes: Buffer.from(reply.bytes) }, isRendered]);
    // Large bodies lie on disk, and come into memory one at a time.
    const size = reply.savedAt ? (await stat(reply.savedAt)).size : (reply.held?.size ?? 0);
    const leave = size > LARGE_BYTES ? await this.#largeBodies.enter("") : undefined;
    await this.#write(exchange, reply, isRendered).finally(leave);
  }

  async #write(exchange: Exchange, reply: Reply, isRendered: boolean): Promise<void> {
    const secrets = this.#secrets;
    const { status, charset, savedAt, held } = reply;
    const address = archivedAddress(reply.url, secrets);
    const id = newRecordId();
    const isInUse = (name: string): boolean => this.#headersInUse.includes(name) && !name.includes("cookie");
    const headers = secrets.maskIn(withoutCredentials(reply.headers, isInUse));
    const body = savedAt ? await readFile(savedAt) : held ? bytesOf(held) : reply.bytes;
    const bytes = secrets.maskBytes(body, reply.headers["content-type"]);
    const response = warcRecord(
      // What a browser made of a page is another form of it.
      isRendered ? "conversion" : "response",
      {
        "WARC-Record-ID": id,
        "WARC-Target-URI": address,
        "Content-Type": "application/http; msgtype=response",
        "Sluicebox-Charset": charset,
      },
      responseBlock({ status, headers, bytes }),
    );
    const request = isRendered
      ? Buffer.alloc(0)
      : zlib.gzipSync(this.#requestRecord(exchange, address, id), COMPRESSION);
    const entry = { key: requestKey(exchange, secrets, isRendered), status, at: Date.now(), now: exchange.now };
    this.#writer.append(request, await gzip(response, COMPRESSION), entry);
  }

  /** The body is left out if the task has secrets, since a short password cannot be found in it again. */
  #requestRecord({ method, headers, body }: Exchange, address: string, responseId: string): Buffer {
    const secrets = this.#secrets;
    const isSecret = (name: string): boolean =>
      secrets.all.some(({ label, place }) => place === "header" && label === name);
    const shown = Object.fromEntries(Object.entries(withoutCredentials(headers)).filter(([name]) => !isSecret(name)));
    const hasSecretBodies = secrets.all.some(({ place }) => place === "body" || place === "login");
    return warcRecord(
      "request",
      {
        "WARC-Target-URI": address,
        "WARC-Concurrent-To": responseId,
        "Content-Type": "application/http; msgtype=request",
      },
      requestBlock(
        method,
        new URL(address),
        secrets.maskIn(shown),
        body && !hasSecretBodies ? secrets.maskBytes(body) : undefined,
      ),
    );
  }
}

function withoutConditions(headers: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !/^if-(none-match|modified-since)$/.test(name)));
}
