import { Readable } from "node:stream";
import { release } from "../../engine/release.ts";
import { decompress, tooLarge } from "./decompress.ts";
import { type Exchange, isSuccess, type Reply } from "./exchange.ts";
import type { Call, ResponseHead } from "./wire/call.ts";

/** Reads a whole response, decompressed and within its limit, into memory or through the exchange's `save`. */
export async function readReply(call: Call, { url, save }: Exchange, maxBytes: number): Promise<Reply> {
  const { statusCode: status, headers } = await new Promise<ResponseHead>((resolve, reject) =>
    call.once("response", resolve).on("error", reject),
  );
  const reply: Reply = { status, headers, url, bytes: Buffer.alloc(0) };
  const encoding = headers["content-encoding"];
  if (Number(headers["content-length"]) > maxBytes && status !== 304) throw tooLarge(maxBytes);
  if (save && isSuccess(reply) && !encoding) return { ...reply, savedAt: await save(limited(call, maxBytes), reply) };
  const bytes = await collect(call, maxBytes);
  if (!encoding) reply.bytes = bytes;
  else if (isSuccess(reply)) reply.bytes = await decompress(bytes, encoding, maxBytes);
  // An error page is read only for its `blocked` or `loggedout` text, so a broken one must not hide the status.
  else reply.bytes = await decompress(bytes, encoding, maxBytes).catch(() => bytes);
  if (save && isSuccess(reply)) reply.savedAt = await save(Readable.from([reply.bytes]), reply);
  return reply;
}

function collect(stream: Readable, maxBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    if (stream.errored) reject(stream.errored);
    stream.on("error", reject).on("end", () => {
      if (chunks.length === 1) return resolve(chunks[0] as Buffer);
      resolve(Buffer.concat(chunks, size));
      chunks.forEach(release);
    });
    stream.on("data", (chunk: Buffer) => {
      chunks.push(chunk);
      if ((size += chunk.length) > maxBytes) reject(tooLarge(maxBytes));
    });
  });
}

async function* limited(stream: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of stream) {
    if ((size += chunk.length) > maxBytes) throw tooLarge(maxBytes);
    yield chunk;
  }
}
