import { isUtf8 } from "node:buffer";
import zlib from "node:zlib";
import { codeOf, messageOf, PageError, TransientError } from "../../engine/errors.ts";

type Inflater = (bytes: Buffer, options: zlib.ZlibOptions) => Buffer;

/** Node has it from version 22.15. */
const { zstdDecompressSync } = zlib as { zstdDecompressSync?: Inflater };

export const ACCEPT_ENCODING = zstdDecompressSync ? "gzip, deflate, br, zstd" : "gzip, deflate, br";

export function tooLarge(maxBytes: number): PageError {
  const size =
    maxBytes >= 1024 ** 2
      ? `${Number((maxBytes / 1024 ** 2).toFixed(1))}MB`
      : `${Number((maxBytes / 1024).toFixed(1))}KB`;
  return new PageError("maxsize", `the response is larger than ${size}; raise <http maxsize> to read it`);
}

/**
 * Undoes a Content-Encoding. A stream that is cut short fails; bytes after a complete one are ignored. It is synchronous,
 * so that a thread has only one body unpacked at a time.
 */
export function decompress(body: Buffer, contentEncoding: string, maxBytes: number): Buffer {
  let bytes = body;
  try {
    for (const coding of contentEncoding.split(",").reverse())
      bytes = decode(bytes, coding.trim().toLowerCase(), maxBytes);
  } catch (error) {
    if (error instanceof PageError) throw error;
    if (codeOf(error) === "ERR_BUFFER_TOO_LARGE") throw tooLarge(maxBytes);
    throw new TransientError("truncated", `the compressed response is cut short or damaged (${messageOf(error)})`);
  }
  if (bytes.length > maxBytes) throw tooLarge(maxBytes);
  return bytes;
}

/** Servers mislabel all of these, so the bytes decide wherever they can. */
function decode(bytes: Buffer, coding: string, maxBytes: number): Buffer {
  if (!/^((x-)?gzip|deflate|br|zstd|compress)$/.test(coding) || bytes.length === 0) return bytes;
  if (isGzip(bytes)) return gunzip(bytes, maxBytes);
  if (isText(bytes)) return bytes;
  if (coding === "br") return run(zlib.brotliDecompressSync, bytes, maxBytes).output;
  if (coding === "zstd" && zstdDecompressSync) return run(zstdDecompressSync, bytes, maxBytes).output;
  if (coding === "zstd" || coding === "compress")
    throw new PageError(
      "encoding",
      `the response is compressed with ${coding}, which cannot be read; remove it from the Accept-Encoding <header>`,
    );
  if (isZlib(bytes)) return run(zlib.inflateSync, bytes, maxBytes).output;
  return coding === "deflate" ? run(zlib.inflateRawSync, bytes, maxBytes).output : bytes;
}

/** One compressed byte in ten is a control character. A few bytes may lack one by chance, but are then hardly UTF-8. */
function isText(bytes: Buffer): boolean {
  const head = bytes.toString("latin1", 0, 256);
  return !/[\0-\x08\x0b\x0e-\x1f]/.test(head) && (head.length >= 128 || (head.length >= 8 && isUtf8(bytes)));
}

const isGzip = (bytes: Buffer): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;
/** RFC 1950 §2.2 */
const isZlib = (bytes: Buffer): boolean =>
  bytes.length > 1 && (bytes.readUInt8(0) & 0x8f) === 8 && bytes.readUInt16BE(0) % 31 === 0;

function run(inflater: Inflater, bytes: Buffer, maxBytes: number): { output: Buffer; consumed: number } {
  const result = inflater(bytes, { info: true, maxOutputLength: Math.max(1, maxBytes), chunkSize: 64 * 1024 });
  const { buffer, engine } = result as unknown as { buffer: Buffer; engine: zlib.Zlib };
  return { output: buffer, consumed: engine.bytesWritten };
}

/** Reads the members of RFC 1952 one by one, since zlib's own gunzip takes trailing junk for a broken member. */
function gunzip(bytes: Buffer, maxBytes: number): Buffer {
  const members: Buffer[] = [];
  for (let [rest, room] = [bytes, maxBytes]; isGzip(rest);) {
    const flags = rest.readUInt8(3);
    let at = 10;
    if (flags & 4) at += 2 + rest.readUInt16LE(at);
    for (const zeroTerminated of [8, 16]) if (flags & zeroTerminated) at = rest.indexOf(0, at) + 1 || rest.length;
    if (flags & 2) at += 2;
    const { output, consumed } = run(zlib.inflateRawSync, rest.subarray(at), room);
    const trailer = at + consumed;
    if (trailer + 8 > rest.length || rest.readUInt32LE(trailer) !== zlib.crc32(output))
      throw new Error("wrong or missing checksum");
    members.push(output);
    [rest, room] = [rest.subarray(trailer + 8), room - output.length];
  }
  return members.length === 1 ? (members[0] as Buffer) : Buffer.concat(members);
}
