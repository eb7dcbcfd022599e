// Reads a text that is too large for memory, a stretch of whole lines at a time.
import { isAscii, isUtf8 } from "node:buffer";
import { Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import type { HeldBody } from "../../engine/contracts/fetcher.ts";
import { messageOf, PageError } from "../../engine/errors.ts";
import { decodeBytes, detectCharset } from "../../engine/web/charset.ts";
import { bytesOf } from "../../engine/workers/held-bodies.ts";

const CHUNK_BYTES = 256 * 1024;

export function isGzip(held: HeldBody): boolean {
  return bytesOf(held, 0, 2).toString("hex") === "1f8b";
}

export class LargeText {
  /** `maxBytes` is the most that a gzip file may unpack to. */
  constructor(
    private readonly held: HeldBody,
    private readonly maxBytes: number,
  ) {}

  /** Judged by the start of the text and by the stretch that says most, since the first may be all ASCII. */
  async charset(contentType: string, override?: string): Promise<string> {
    let [first, telling]: (Buffer | undefined)[] = [];
    for await (const bytes of this.#stretches()) {
      first ??= bytes;
      if (!telling && !isAscii(bytes)) telling = bytes;
      if (isUtf8(bytes)) continue;
      telling = bytes;
      break;
    }
    const sample = Buffer.concat([...new Set([first, telling])].filter((bytes) => bytes !== undefined));
    return detectCharset(sample, contentType, override);
  }

  async *decoded(charset: string): AsyncGenerator<string> {
    if (!charset.startsWith("utf-16")) for await (const bytes of this.#stretches()) yield decodeBytes(bytes, charset);
    else {
      // Here the byte of a line's end may be half of any character.
      const decoder = new TextDecoder(charset);
      for await (const bytes of this.#chunks()) yield decoder.decode(bytes, { stream: true });
    }
  }

  async *#stretches(): AsyncGenerator<Buffer> {
    let rest: Buffer[] = [];
    for await (const chunk of this.#chunks()) {
      const end = Math.max(chunk.lastIndexOf(10), chunk.lastIndexOf(13)) + 1;
      if (end > 0) yield Buffer.concat([...rest, chunk.subarray(0, end)]);
      rest = [...(end > 0 ? [] : rest), chunk.subarray(end)];
    }
    yield Buffer.concat(rest);
  }

  async *#chunks(): AsyncGenerator<Buffer, void> {
    const { held, maxBytes } = this;
    function* stored(): Generator<Buffer, void> {
      for (let at = 0; at < held.size; at += CHUNK_BYTES)
        yield bytesOf(held, at, Math.min(CHUNK_BYTES, held.size - at));
    }
    if (!isGzip(held)) return yield* stored();
    let size = 0;
    try {
      for await (const chunk of Readable.from(stored()).compose(createGunzip({ chunkSize: CHUNK_BYTES }))) {
        if ((size += (chunk as Buffer).length) > maxBytes) break;
        yield chunk as Buffer;
      }
    } catch (error) {
      throw new PageError("bad-gzip", `the gzip file cannot be unpacked: ${messageOf(error)}`);
    }
    if (size > maxBytes) throw new PageError("maxsize", "the gzip file unpacks to more than <http maxsize>");
  }
}
