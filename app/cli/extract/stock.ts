import { existsSync } from "node:fs";
import { UsageError } from "../../../engine/errors.ts";
import { once } from "../../../engine/lazy.ts";
import { isWebAddress } from "../../../engine/web/address.ts";
import { readComment } from "../../../filters/stock/comment.ts";
import { prepareResources } from "../../../filters/stock/resources.ts";
import { readBatch } from "../batch.ts";
import { withRowsOut, type WriteRows } from "./rows-out.ts";
import { type ListOptions, readComments } from "./stock-input.ts";

export interface ExtractStockOptions extends ListOptions {
  text?: string[];
  batch?: string;
  out?: string;
}

/** A mistyped path must be reported as a missing file, not read as a comment that says nothing. */
function isComment(input: string): boolean {
  if (isWebAddress(input) || existsSync(input)) return false;
  const looksLikePath = /\.(?!s[hzs]$|bj$|hk$)[a-z]{2,5}$|^[.~]*[/\\]/i.test(input);
  return !looksLikePath && /\p{sc=Han}|\d{6}/u.test(input);
}

async function writeEach<Item>(items: Item[], rowsOf: (item: Item) => object[], write: WriteRows): Promise<void> {
  for (let start = 0; start < items.length && !process.stdout.errored; start += 200)
    await write(items.slice(start, start + 200).flatMap(rowsOf));
}

export async function extractStock(
  inputs: string[],
  { text = [], batch, out, ...lists }: ExtractStockOptions,
): Promise<void> {
  if (inputs.length + text.length === 0 && batch === undefined)
    throw new UsageError("no-input", "give some comments, files or addresses, or --batch");
  const resources = once(prepareResources(lists, process.cwd()));
  const pages = inputs.filter((input) => input !== "-" && !isComment(input));
  const comments = [...inputs.filter(isComment), ...text, ...(inputs.includes("-") ? await readComments("-") : [])];
  const entries = batch === undefined ? [] : await readBatch(batch, "text");

  await withRowsOut(out, async (write) => {
    await writeEach(comments, (comment) => readComment(comment, resources()), write);
    await writeEach(entries, ({ id = null, text }) => [{ id, ...readComment(text as string, resources())[0] }], write);
    if (pages.length > 0) await (await import("./pages.ts")).writePages("stock", pages, lists, write);
  });
}
