import { decodeText } from "../../engine/web/charset.ts";
import { closest } from "../../rdf/diagnostic.ts";
import { openSource } from "../../rdf/source.ts";

/** Enough to get past the comments that a file may begin with. */
export const HEAD_BYTES = 256 * 1024;
const BOM = "\ufeff";

/** A rule file's text as the compiler reads it, whatever its encoding and its line ends. */
export function decodeRule(bytes: Uint8Array): string {
  return openSource("", bytes, decodeText).text;
}

/** The bytes to save: UTF-8, declared as such, with the line ends and the BOM of the file that they replace. */
export function encodeRule(text: string, replaced?: Uint8Array): Buffer {
  const old = Buffer.from(replaced ?? []);
  const declared = text
    .replace(/^\ufeff/, "")
    .replace(/^(\s*<\?xml[^>]*\sencoding\s*=\s*["'])(?!utf-8["'])[^"']*/i, "$1UTF-8")
    .replace(/\r\n?|\n/g, old.includes("\r\n") || old.includes("\r\0\n") ? "\r\n" : "\n");
  return Buffer.from(old.toString("utf8", 0, 3) === BOM ? BOM + declared : declared);
}

/** Whether an XML file is meant as a rule, mistakes or not. Sitemaps, feeds and other data may lie in the folder too. */
export function isMeantAsRule(name: string, head: Uint8Array): boolean {
  if (/(^|\/)RDF\.xml$/.test(name)) return true;
  const text = decodeRule(head).replace(/<!--[^]*?(-->|$)/g, "");
  const root = /<([^\s<>/?!]+)/.exec(text)?.[1] ?? "";
  if (/^task$/i.test(root)) return !/<task[^>]*\sxmlns="http:\/\/schemas\.microsoft/i.test(text);
  if (/^tasks$/i.test(root) && /<task\s[^>]*\bid\s*=/i.test(text)) return true;
  return closest(root, ["task", "tasks"]) !== undefined && /<filter[\s>]/i.test(text);
}
