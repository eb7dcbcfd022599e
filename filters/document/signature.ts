import { asBuffer } from "../../engine/web/charset.ts";

/** What a file's first bytes say that it is: an archive (docx, xlsx), a compound file (doc, xls) or a PDF. */
export function containerOf(file: Uint8Array): "zip" | "compound" | "pdf" | undefined {
  const bytes = asBuffer(file);
  const magic = bytes.toString("hex", 0, 4);
  if (magic === "504b0304") return "zip";
  if (magic === "d0cf11e0") return "compound";
  return /^\s*%PDF-|[\r\n]%PDF-\d/.test(bytes.toString("latin1", 0, 1024)) ? "pdf" : undefined;
}

/** Whether decoded bytes are no text for people to read. RTF counts as none. */
export function isBinary(decoded: string): boolean {
  return /[\0-\x08]|^\{\\rtf/.test(decoded.slice(0, 4096));
}
