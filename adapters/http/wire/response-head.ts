// Reads the head of an HTTP/1 response as browsers do. Node's own parser refuses many that they put up with.
import type { IncomingHttpHeaders } from "node:http";
import type { ResponseHead } from "./call.ts";

export interface Http1Head extends ResponseHead {
  /** How the body ends (RFC 9112 §6.3): after so many bytes, with its last chunk, or with the connection. */
  framing: number | "chunked" | "close";
  keepsAlive: boolean;
}

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
/** A few stray bytes, such as a byte order mark, may come first. */
const STATUS_LINE = /^\s*.{0,4}?HTTP(?:\/(\d(?:\.\d)?))?[ \t]+(\d{3})/i;
/** These are no lists, so a second line of the name adds nothing. */
const SINGLE = /^(?:content-type|content-disposition|date|etag|last-modified|location|refresh|retry-after)$/;

/** Takes the text up to the empty line, with a character for each byte. A line that is no header is passed over. */
export function parseHead(text: string): Http1Head {
  const [, version = "1.0", status] = STATUS_LINE.exec(text) ?? [];
  if (!status) throw new Error("the answer is not HTTP");
  const fields: Record<string, string> = {};
  const cookies: string[] = [];
  // A line that begins with white space goes on with the one before it (§5.2).
  const lines = text.replace(/\r?\n[ \t]+|\0|\r(?!\n)/g, " ").split("\n");
  for (const line of lines) {
    const colon = line.indexOf(":");
    const name = line.slice(0, colon).trimEnd().toLowerCase();
    if (colon < 0 || !TOKEN.test(name)) continue;
    const value = trimmed(line, colon + 1);
    if (name === "set-cookie") cookies.push(value);
    else if (!Object.hasOwn(fields, name)) fields[name] = value;
    else if (!SINGLE.test(name)) fields[name] += `, ${value}`;
  }
  const headers: IncomingHttpHeaders = fields;
  if (cookies.length > 0) headers["set-cookie"] = cookies;
  const { connection = "" } = headers;
  const keepsAlive = Number(version) > 1 ? !/close/i.test(connection) : /keep-alive/i.test(connection);
  return { statusCode: Number(status), headers, framing: framingOf(headers), keepsAlive };
}

/** String's own trim would also take the byte A0, which may be part of a character. */
function trimmed(line: string, start: number): string {
  let end = line.length;
  while (line.charCodeAt(start) <= 0x20) start++;
  while (end > start && line.charCodeAt(end - 1) <= 0x20) end--;
  return line.slice(start, end);
}

function framingOf({
  "transfer-encoding": coding,
  "content-length": length,
}: IncomingHttpHeaders): Http1Head["framing"] {
  if (coding && /chunked/i.test(coding)) return "chunked";
  const [first, ...others] = length?.split(",").map((each) => each.trim()) ?? [];
  if (others.some((other) => other !== first)) throw new Error("the response gives different lengths");
  return first && /^\d+$/.test(first) ? Number(first) : "close";
}
