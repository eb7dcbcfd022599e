// Node's parser refuses headers that browsers put up with, even in its lenient mode. So they are tidied on their way to it.
import type { Socket } from "node:net";

export const MAX_HEAD_BYTES = 256 * 1024;

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const WELL_FORMED = /^HTTP\/1\.[01] \d{3}(?: [^\r\n]*)?\r\n(?:[\w!#$%&'*+.^`|~-]+:[^\r\n\0]*\r\n)*\r\n$/;
const FRAMING = /^(?:content-length|transfer-encoding):.*/gim;
const PLAIN_FRAMING = /^(?:content-length: *\d+|transfer-encoding: *chunked)$/i;
/** Browsers look for the status line past a few stray bytes, such as a byte order mark. */
const STATUS_LINE = /^.{0,4}?HTTP(?:\/(\d(?:\.\d)?))?\s+(\d{3})/i;

/** Takes a response's head, up to its empty line, and gives it as RFC 9112 would have it. */
export function tidyHead(head: string): string {
  if (WELL_FORMED.test(head)) {
    const framing = head.match(FRAMING) ?? [];
    if (framing.length <= 1 && framing.every((line) => PLAIN_FRAMING.test(line))) return head;
  }
  const unfolded = head.trim().replace(/\r?\n[ \t]+(?=\S)|\0|\r(?!\r*\n)/g, " ");
  const [statusLine = "", ...lines] = unfolded.split(/\r*\n/);
  const [, version = "1.0", status] = STATUS_LINE.exec(statusLine) ?? [];
  if (!status) return head;
  const tidy = [`HTTP/${Number(version) > 1 ? "1.1" : "1.0"} ${status} `];
  const lengths = new Set<number>();
  let isChunked = false;
  for (const line of lines) {
    const colon = line.indexOf(":");
    const [name, value] = [line.slice(0, colon).trim(), line.slice(colon + 1)];
    if (colon < 0 || !TOKEN.test(name)) continue;
    if (/^transfer-encoding$/i.test(name)) isChunked ||= /chunked/i.test(value);
    else if (!/^content-length$/i.test(name)) tidy.push(`${name}:${value}`);
    else for (const length of value.split(",")) if (/^\d+$/.test(length.trim())) lengths.add(Number(length));
  }
  // §6.3: chunks outrank a length. Lengths that differ are all passed on, for the parser to refuse.
  const framing = isChunked ? ["Transfer-Encoding: chunked"] : [...lengths].map((size) => `Content-Length: ${size}`);
  return [...tidy, ...framing, "", ""].join("\r\n");
}

/** Stands between a socket and its readers until the head of the next final response has passed. */
export function tidyNextHead(socket: Socket): void {
  const readers = socket.listeners("data") as ((chunk: Buffer) => void)[];
  let pending: Buffer | undefined;
  let [passed, searched] = [0, 0];
  const handOver = (bytes: Buffer): void => {
    socket.off("data", onData);
    for (const reader of readers) socket.on("data", reader);
    socket.emit("data", bytes);
  };
  const onData = (chunk: Buffer): void => {
    let bytes = (pending = pending ? Buffer.concat([pending, chunk]) : chunk);
    for (let end = endOfHead(bytes, passed, searched); end >= 0; end = endOfHead(bytes, passed, passed)) {
      const head = bytes.toString("latin1", passed, end);
      const tidy = tidyHead(head);
      if (tidy !== head)
        bytes = pending = Buffer.concat([bytes.subarray(0, passed), Buffer.from(tidy, "latin1"), bytes.subarray(end)]);
      passed += tidy.length;
      if (!tidy.startsWith("1", "HTTP/1.1 ".length)) return handOver(bytes);
    }
    searched = bytes.length - 2;
    if (bytes.length > MAX_HEAD_BYTES) handOver(bytes);
  };
  socket.on("data", onData);
  for (const reader of readers) socket.off("data", reader);
}

/** Just past the empty line. Those before the status line do not count. */
function endOfHead(bytes: Buffer, start: number, searched: number): number {
  while (bytes[start] === 0x0d || bytes[start] === 0x0a) start++;
  for (let at = bytes.indexOf(0x0a, Math.max(start, searched)); at >= 0; at = bytes.indexOf(0x0a, at + 1)) {
    if (bytes[at + 1] === 0x0a) return at + 2;
    if (bytes[at + 1] === 0x0d && bytes[at + 2] === 0x0a) return at + 3;
  }
  return -1;
}
