import type { FastifyReply } from "fastify";

const MEDIA_TYPES = {
  txt: "text/plain; charset=utf-8",
  jsonl: "application/x-ndjson; charset=utf-8",
  json: "application/json; charset=utf-8",
  csv: "text/csv; charset=utf-8",
  parquet: "application/vnd.apache.parquet",
  xlsx: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
};

/** A Content-Disposition that carries any file name (RFC 8187), with a plain one for clients that read no other. */
export function disposition(type: "inline" | "attachment", name: string): string {
  const encoded = encodeURIComponent(name.toWellFormed()).replace(
    /['()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16)}`,
  );
  return `${type}; filename="${name.replace(/[^\w .-]/g, "_")}"; filename*=UTF-8''${encoded}`;
}

/** Heads the answer as a file to save. */
export function offerDownload(reply: FastifyReply, name: string, format: keyof typeof MEDIA_TYPES): void {
  reply.type(MEDIA_TYPES[format]).header("content-disposition", disposition("attachment", `${name}.${format}`));
}
