let statusLine = "";

/** Scraped text must not drive the terminal. */
function harmless(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "\ufffd");
}

/** Writes a line for the user to standard error, above the live status line if there is one. */
export function say(message: string): void {
  process.stderr.write(`${statusLine ? "\r\x1b[K" : ""}${harmless(message)}\n${statusLine}`);
}

/** Replaces the live last line of a terminal. An empty text removes it. */
export function showStatus(text: string): void {
  statusLine = text.slice(0, (process.stderr.columns || 80) - 1);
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

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Lines up rows of cells. Han characters take two columns. */
export function table(rows: string[][]): string {
  const width = (text: string): number => text.replace(/[\u2e80-\ud7a3\uf900-\ufaff\uff00-\uff60]/g, "..").length;
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, width(row[column] ?? "")), 0),
  );
  return rows
    .map(
      (row) =>
        `${harmless(row.map((cell, column) => cell + " ".repeat((widths[column] ?? 0) - width(cell))).join("  ")).trimEnd()}\n`,
    )
    .join("");
}
