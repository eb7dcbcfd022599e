import { readFile, stat } from "node:fs/promises";
import { escapeText } from "entities/escape";
import { storedNameIn } from "../../adapters/files/stored-files.ts";
import type { Page } from "../../engine/contracts/fetcher.ts";
import { UsageError } from "../../engine/errors.ts";
import { decodeText } from "../../engine/web/charset.ts";
import { readDocument } from "../../filters/document/read-document.ts";
import { readSheets } from "../../filters/document/workbook.ts";
import { looksLikeXml } from "../../filters/html/parse.ts";
import { readCells } from "../../filters/keys/csv.ts";
import { shorten } from "../text.ts";
import { kindOf } from "./kinds.ts";
import { sanitizePage } from "./sanitize.ts";
import { type Sheet, sheetsInPage, sheetsOfValues } from "./sheets.ts";

const MOST_BYTES = 50_000_000;
const MOST_CHARACTERS = 1_000_000;

/** `storedAt` is the address of a stored image, less its name. */
export function sanitize({ html, storedAt }: { html: string; storedAt?: string }): string {
  const storedImage = (source: string): string | undefined => {
    const name = storedNameIn(source);
    return name && storedAt && storedAt + name;
  };
  return sanitizePage(html, { storedImage });
}

/** JSON, a feed and the like are shown as their source. */
export function showPage({ bytes, contentType, charset }: Page): string {
  const text = decodeText(bytes, contentType, charset);
  const isHtml = /^\s*</.test(text)
    ? !looksLikeXml(text, contentType)
    : contentType.includes("html") && !/^\s*[[{]/.test(text);
  return sanitizePage(
    isHtml ? text : `<pre style="white-space:pre-wrap">${escapeText(text.slice(0, MOST_CHARACTERS))}</pre>`,
  );
}

export async function pageOf(file: string): Promise<string> {
  return sanitizePage(decodeText(await contentOf(file)));
}

/** Of a CSV file, an .xlsx file, or the page that LibreOffice has made of a workbook. */
export async function sheetsOf(file: string): Promise<Sheet[]> {
  const bytes = await contentOf(file);
  if (kindOf(file) === "page") return sheetsInPage(decodeText(bytes));
  if (kindOf(file) === "text") return sheetsOfValues([{ name: "", rows: readCells(decodeText(bytes)) }]);
  const shown = readSheets(bytes).filter(({ isHidden }) => !isHidden);
  return sheetsOfValues(shown.map((sheet) => ({ name: sheet.name, rows: sheet.rows({ once: true }) })));
}

export async function textOf(file: string): Promise<string> {
  const bytes = await contentOf(file);
  const text = kindOf(file) === "text" ? decodeText(bytes) : (await readDocument(bytes, file)).text;
  return shorten(text, MOST_CHARACTERS);
}

async function contentOf(file: string): Promise<Buffer> {
  if ((await stat(file)).size > MOST_BYTES) throw new UsageError("too-large", "it is over 50 MB; download it instead");
  return readFile(file);
}
