import { closeSync } from "node:fs";
import { Readable } from "node:stream";
import type { HeldBody } from "../../engine/contracts/fetcher.ts";
import { release } from "../../engine/release.ts";
import { append, openTemporaryFile } from "../../engine/temporary-file.ts";
import { bytesOf, holdOnDisk, LARGE_BYTES } from "../../engine/workers/held-bodies.ts";
import { passesChecks } from "./content-checks.ts";
import { decompress, tooLarge } from "./decompress.ts";
import { type Exchange, isSuccess, type Reply } from "./exchange.ts";
import type { Call, ResponseHead } from "./wire/call.ts";

type Spilled = Extract<HeldBody, { fd: number }>;

const NO_BYTES = Buffer.alloc(0);
/** While this thread's unfinished bodies take more memory than this, one goes to disk at half the usual size. */
const MOST_ARRIVING = 32 * 1024 * 1024;
let arriving = 0;

/** Reads a whole response, decompressed and within its limit: into memory, to disk, or through the exchange's `save`. */
export async function readReply(call: Call, exchange: Exchange, maxBytes: number): Promise<Reply> {
  const { url, save } = exchange;
  const { statusCode: status, headers } = await new Promise<ResponseHead>((resolve, reject) =>
    call.once("response", resolve).on("error", reject),
  );
  const reply: Reply = { status, headers, url, bytes: NO_BYTES };
  const encoding = headers["content-encoding"];
  if (Number(headers["content-length"]) > maxBytes && status !== 304) throw tooLarge(maxBytes);
  if (save && isSuccess(reply) && !encoding) return { ...reply, savedAt: await save(limited(call, maxBytes), reply) };
  const body = await collect(call, maxBytes);
  const mayHold = exchange.mayHold !== undefined && isSuccess(reply);
  if ("fd" in body && mayHold && !encoding && passesChecks(exchange, () => ({ ...reply, bytes: bytesOf(body) })))
    return { ...reply, held: body };
  reply.bytes = "fd" in body ? load(body) : body;
  try {
    if (encoding) reply.bytes = decompress(reply.bytes, encoding, maxBytes);
  } catch (error) {
    // An error page is read only for its `blocked` or `loggedout` text, so a broken one must not hide the status.
    if (isSuccess(reply)) throw error;
  }
  if (save && isSuccess(reply)) reply.savedAt = await save(Readable.from([reply.bytes]), reply);
  if (!mayHold || reply.bytes.length <= LARGE_BYTES || !passesChecks(exchange, () => reply)) return reply;
  const held = holdOnDisk(reply.bytes);
  release(reply.bytes);
  return { ...reply, bytes: NO_BYTES, held };
}

function load(body: Spilled): Buffer {
  try {
    return bytesOf(body);
  } finally {
    closeSync(body.fd);
  }
}

/** A large body goes to disk as it comes, since hundreds may be on their way at once. */
function collect(stream: Readable, maxBytes: number): Promise<Buffer | Spilled> {
  const chunks: Buffer[] = [];
  let [size, inMemory, fd] = [0, 0, undefined as number | undefined];
  const takeAll = (): Buffer[] => {
    arriving -= inMemory;
    inMemory = 0;
    return chunks.splice(0);
  };
  return new Promise((resolve, reject) => {
    const fail = (error: Error): void => {
      stream.off("data", take).off("end", end);
      takeAll();
      if (fd !== undefined) closeSync(fd);
      fd = undefined;
      reject(error);
    };
    const take = (chunk: Buffer): void => {
      chunks.push(chunk);
      inMemory += chunk.length;
      arriving += chunk.length;
      if ((size += chunk.length) > maxBytes) return fail(tooLarge(maxBytes));
      if (fd === undefined && size <= (arriving > MOST_ARRIVING ? LARGE_BYTES / 2 : LARGE_BYTES)) return;
      try {
        for (const each of takeAll()) {
          append((fd ??= openTemporaryFile()), each);
          release(each);
        }
      } catch (error) {
        fail(error as Error);
      }
    };
    const end = (): void => {
      const parts = takeAll();
      if (fd !== undefined) resolve({ size, fd });
      else resolve(parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts, size));
      fd = undefined;
      if (parts.length > 1) parts.forEach(release);
    };
    stream.on("error", fail).on("end", end).on("data", take);
    if (stream.errored) fail(stream.errored);
  });
}

async function* limited(stream: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of stream) {
    if ((size += chunk.length) > maxBytes) throw tooLarge(maxBytes);
    yield chunk;
  }
}
