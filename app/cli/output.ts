import { translate } from "../../messages/translate.ts";

let statusLine = "";

/** Scraped text must not drive the terminal. */
function harmless(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "\ufffd");
}

/** Writes a line to standard error as it is, above the live status line if there is one. */
export function show(text: string): void {
  process.stderr.write(`${statusLine ? "\r\x1b[K" : ""}${harmless(text)}\n${statusLine}`);
}

/** Shows a message in the user's language. */
export function say(message: string): void {
  show(translate(message));
}

export function warn(message: string): void {
  say(`warning: ${message}`);
}

/** Replaces the live last line of a terminal. An empty text removes it. */
export function showStatus(text: string): void {
  statusLine = clip(text, (process.stderr.columns || 80) - 1);
  process.stderr.write(`\r\x1b[K${statusLine}`);
}

/** Writes data to standard output, at the pace of its reader, and stops if the reader has left. */
export async function print(content: string | Iterable<string> | AsyncIterable<string | Uint8Array>): Promise<void> {
  const { stdout } = process;
  for await (const chunk of typeof content === "string" ? [content] : content) {
    if (stdout.errored) return;
    if (!stdout.write(chunk)) await new Promise((flushed) => stdout.write("", flushed));
  }
}

/** What `--json` gives: one value, on one line. */
export function printJson(value: unknown): Promise<void> {
  return print(`${JSON.stringify(value)}\n`);
}

/** The columns that a text takes on a terminal, where a Han character takes two. */
export function width(text: string): number {
  return text.replace(/[\u2e80-\ud7a3\uf900-\ufaff\uff00-\uff60]/g, "..").length;
}

/** Fits a text on a line of at most so many columns. The end of an address tells more than its beginning. */
export function clip(text: string, most: number): string {
  const line = text.slice(0, 4000).replace(/\s+/g, " ");
  if (width(line) <= most) return line;
  const isAddress = /^\w+:\/\/\S+$/.test(text);
  const characters = isAddress ? Array.from(line).reverse() : Array.from(line);
  let used = width("…");
  const shown = characters.filter((character) => (used += width(character)) <= most);
  return isAddress ? `…${shown.reverse().join("")}` : `${shown.join("")}…`;
}

export function lines(texts: string[]): string {
  return texts.map((text) => `${harmless(text).trimEnd()}\n`).join("");
}

/** Lines in the user's language. Data does not go through this. */
export function messages(texts: string[]): string {
  return lines(texts.map(translate));
}

/** Lines up rows of cells. */
export function table(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, width(row[column] ?? "")), 0),
  );
  const padded = (cell: string, column: number): string =>
    cell + " ".repeat(Math.max(0, (widths[column] ?? 0) - width(cell)));
  return lines(rows.map((row) => row.map(padded).join("  ")));
}
