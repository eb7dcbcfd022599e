import path from "node:path";
import type { Readable } from "node:stream";
import send from "@fastify/send";
import type { FastifyReply } from "fastify";
import { kindOf } from "../../services/previews/kinds.ts";
import { disposition } from "./disposition.ts";

/** Anything else is only ever offered as a download. */
const SHOWN_IN_PLACE = ["image", "audio", "video"];

/** Answers with a file or a range of it. Opened by itself, an SVG image would be a page: the sandbox keeps it from ours. */
export async function sendFile(
  reply: FastifyReply,
  file: string,
  name: string,
  isDownload: boolean,
): Promise<Readable> {
  const options = { root: path.dirname(file), dotfiles: "allow", cacheControl: false } as const;
  const { statusCode, headers, stream } = await send(
    reply.request.raw,
    encodeURIComponent(path.basename(file)),
    options,
  );
  const isInPlace = !isDownload && SHOWN_IN_PLACE.includes(kindOf(file));
  reply
    .code(statusCode)
    .headers(headers)
    .headers({
      "cache-control": "private, no-cache",
      "content-security-policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'; media-src 'self'",
      "content-disposition": disposition(isInPlace ? "inline" : "attachment", name),
    });
  if (!isInPlace) reply.type("application/octet-stream");
  return stream;
}
