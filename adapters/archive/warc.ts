// The records of a WARC file (ISO 28500:2017, version 1.1).
import { randomUUID } from "node:crypto";
import { type IncomingHttpHeaders, STATUS_CODES } from "node:http";

const CRLF = "\r\n";
const END = Buffer.from(CRLF + CRLF);

export interface HttpResponse {
  status: number;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
}

export const newRecordId = (): string => `<urn:uuid:${randomUUID()}>`;

function headOf(firstLine: string, fields: Record<string, string | string[] | undefined>): string {
  const lines = Object.entries(fields).flatMap(([name, values = []]) =>
    [values].flat().map((value) => `${name}: ${value}`),
  );
  return [firstLine, ...lines, "", ""].join(CRLF);
}

export function warcRecord(type: string, fields: Record<string, string | undefined>, block: Buffer[]): Buffer {
  const head = headOf("WARC/1.1", {
    "WARC-Type": type,
    "WARC-Record-ID": newRecordId(),
    "WARC-Date": new Date().toISOString(),
    ...fields,
    "Content-Length": String(block.reduce((size, { length }) => size + length, 0)),
  });
  return Buffer.concat([Buffer.from(head), ...block, END]);
}

export function requestBlock(method: string, url: URL, headers: Record<string, string>, body?: Buffer): Buffer[] {
  const fields = { host: url.host, ...headers, "content-length": body && String(body.length) };
  return [
    Buffer.from(headOf(`${method} ${url.pathname}${url.search} HTTP/1.1`, fields), "latin1"),
    body ?? Buffer.alloc(0),
  ];
}

/** The body is stored decoded, and the headers say so. */
export function responseBlock({ status, headers, bytes }: HttpResponse): Buffer[] {
  const framing = {
    "content-encoding": undefined,
    "transfer-encoding": undefined,
    "content-length": String(bytes.length),
  };
  const head = headOf(`HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ""}`, { ...headers, ...framing });
  return [Buffer.from(head, "latin1"), bytes];
}

/** Reads a record that `warcRecord` made of a `responseBlock`. The names of its fields are in lower case. */
export function readResponse(record: Buffer): HttpResponse & { fields: Record<string, string> } {
  const blockAt = record.indexOf(END) + END.length;
  const bodyAt = record.indexOf(END, blockAt) + END.length;
  const [, ...warcLines] = record.toString("utf8", 0, blockAt - END.length).split(CRLF);
  const [statusLine = "", ...httpLines] = record.toString("latin1", blockAt, bodyAt - END.length).split(CRLF);
  const fieldsOf = (lines: string[]): Record<string, string> =>
    Object.fromEntries(
      lines.map((line) => [line.slice(0, line.indexOf(":")).toLowerCase(), line.slice(line.indexOf(":") + 2)]),
    );
  return {
    fields: fieldsOf(warcLines),
    status: Number(statusLine.split(" ")[1]),
    headers: fieldsOf(httpLines),
    bytes: record.subarray(bodyAt, -END.length),
  };
}
