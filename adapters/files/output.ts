// Where `--out` leads: a local file or an object in S3, either of which may be gzipped.
import { constants, existsSync } from "node:fs";
import { access, stat } from "node:fs/promises";
import path from "node:path";
import { pipeline, Readable } from "node:stream";
import { createGzip } from "node:zlib";
import { UsageError } from "../../engine/errors.ts";
import { hasOtherScheme, isS3Address } from "../../rdf/s3-address.ts";
import type { S3Object } from "./s3.ts";
import { writeWhole } from "./write-whole.ts";

type Content = AsyncIterable<string | Uint8Array>;

function refuse(out: string, reason: string): never {
  throw new UsageError("output", `cannot write ${out}: ${reason}; choose another --out`);
}

async function objectAt(out: string): Promise<S3Object | undefined> {
  if (hasOtherScheme(out)) refuse(out, "only a path or an s3:// address can be written to");
  if (!isS3Address(out)) return undefined;
  if (/^s3:\/\/[^/]*\/?$/i.test(out)) refuse(out, "it names a bucket, and no file in it");
  return new (await import("./s3.ts")).S3Object(out);
}

/** Refuses a place that could not be written, before a long run is spent on it. */
export async function checkPlace(out: string): Promise<void> {
  const object = await objectAt(out);
  if (object) return object.checkWritable();
  if (existsSync(out) && (await stat(out)).isDirectory()) refuse(out, "it is a folder");
  let folder = path.dirname(path.resolve(out));
  while (!existsSync(folder) && folder !== path.dirname(folder)) folder = path.dirname(folder);
  const isFolder = await stat(folder).then(
    (found) => found.isDirectory(),
    () => false,
  );
  if (!isFolder) refuse(out, `${folder} is no folder`);
  await access(folder, constants.W_OK).catch(() => refuse(out, `${folder} may not be written to`));
}

/** What was there is replaced only once the new content is whole. */
export async function writeOutput(out: string, content: Content): Promise<void> {
  const object = await objectAt(out);
  const bytes = /\.gz$/i.test(out) ? gzipped(content) : content;
  await (object ? object.write(bytes) : writeWhole(out, bytes));
}

async function* gzipped(content: Content): Content {
  // A failure of the content ends the last stream with the same error.
  yield* pipeline(Readable.from(inBlocks(content)), createGzip(), () => undefined) as Content;
}

/** Each chunk is a trip to zlib's thread, which is slow for a record at a time. */
async function* inBlocks(content: Content): Content {
  let text = "";
  for await (const chunk of content) {
    if (typeof chunk === "string" && (text += chunk).length < 65_536) continue;
    if (text) yield text;
    if (typeof chunk !== "string") yield chunk;
    text = "";
  }
  if (text) yield text;
}
