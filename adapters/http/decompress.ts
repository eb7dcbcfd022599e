import zlib from "node:zlib";
import { codeOf, messageOf, PageError } from "../../engine/errors.ts";
import { TransientError } from "./exchange.ts";

type Inflater = (bytes: Buffer, options: zlib.ZlibOptions, done: (error: Error | null, result: Buffer) => void) => void;

export function tooLarge(maxBytes: number): PageError {
  const size =
    maxBytes >= 1024 ** 2
      ? `${Number((maxBytes / 1024 ** 2).toFixed(1))}MB`
      : `${Number((maxBytes / 1024).toFixed(1))}KB`;
  return new PageError("maxsize", `the response is larger than ${size}; raise <http maxsize> to read it`);
}

/** Undoes a Content-Encoding. A stream that is cut short fails; bytes after a complete one are ignored. */
export async function decompress(body: Buffer, contentEncoding: string, maxBytes: number): Promise<Buffer> {
  let bytes = body;
  try {
    for (const coding of contentEncoding
      .toLowerCase()
      .split(/\s*,\s*/)
      .reverse()) {
      if (bytes.length === 0) break;
      // Servers mislabel all of these, so the bytes decide between gzip, zlib, raw deflate and nothing at all.
      if (/^(x-gzip|gzip|deflate)$/.test(coding)) {
        if (isGzip(bytes)) bytes = await gunzip(bytes, maxBytes);
        else if (isZlib(bytes)) bytes = (await run(zlib.inflate, bytes, maxBytes)).output;
        else if (coding === "deflate" && bytes[0] !== 0x3c)
          bytes = (await run(zlib.inflateRaw, bytes, maxBytes)).output;
      } else if (coding === "br") bytes = (await run(zlib.brotliDecompress, bytes, maxBytes)).output;
      else if (/^(zstd|compress)$/.test(coding))
        throw new PageError(
          "encoding",
          `the response is compressed with ${coding}, which was not asked for; remove it from the Accept-Encoding <header>`,
        );
    }
  } catch (error) {
    if (error instanceof PageError) throw error;
    if (codeOf(error) === "ERR_BUFFER_TOO_LARGE") throw tooLarge(maxBytes);
    throw new TransientError("truncated", `the compressed response is cut short or damaged (${messageOf(error)})`);
  }
  if (bytes.length > maxBytes) throw tooLarge(maxBytes);
  return bytes;
}

const isGzip = (bytes: Buffer): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;
/** RFC 1950 §2.2 */
const isZlib = (bytes: Buffer): boolean =>
  bytes.length > 1 && (bytes.readUInt8(0) & 0x8f) === 8 && bytes.readUInt16BE(0) % 31 === 0;

function run(inflater: Inflater, bytes: Buffer, maxBytes: number): Promise<{ output: Buffer; consumed: number }> {
  return new Promise((resolve, reject) => {
    inflater(bytes, { info: true, maxOutputLength: Math.max(1, maxBytes), chunkSize: 64 * 1024 }, (error, result) => {
      if (error) return reject(error);
      const { buffer, engine } = result as unknown as { buffer: Buffer; engine: zlib.Zlib };
      resolve({ output: buffer, consumed: engine.bytesWritten });
    });
  });
}

/** Reads the members of RFC 1952 one by one, since zlib's own gunzip takes trailing junk for a broken member. */
async function gunzip(bytes: Buffer, maxBytes: number): Promise<Buffer> {
  const members: Buffer[] = [];
  for (let [rest, room] = [bytes, maxBytes]; isGzip(rest);) {
    const flags = rest.readUInt8(3);
    let at = 10;
    if (flags & 4) at += 2 + rest.readUInt16LE(at);
    for (const zeroTerminated of [8, 16]) if (flags & zeroTerminated) at = rest.indexOf(0, at) + 1 || rest.length;
    if (flags & 2) at += 2;
    const { output, consumed } = await run(zlib.inflateRaw, rest.subarray(at), room);
    const trailer = at + consumed;
    if (trailer + 8 > rest.length || rest.readUInt32LE(trailer) !== zlib.crc32(output))
      throw new Error("wrong or missing checksum");
    members.push(output);
    [rest, room] = [rest.subarray(trailer + 8), room - output.length];
  }
  return members.length === 1 ? (members[0] as Buffer) : Buffer.concat(members);
}
