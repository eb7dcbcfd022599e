import { existsSync, statSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import { fileURLToPath } from "node:url";
import type { Want } from "../../../authoring/init/draft.ts";
import { initRule } from "../../../authoring/init/init.ts";
import { passwordVariable } from "../../../authoring/init/login.ts";
import { taskIdFor } from "../../../authoring/init/order.ts";
import type { WrittenRule } from "../../../authoring/init/write-rule.ts";
import { codeOf, diskError, UsageError } from "../../../engine/errors.ts";
import { isWebAddress } from "../../../engine/web/address.ts";
import { translate } from "../../../messages/translate.ts";
import { plural } from "../../../services/text.ts";
import { clip, print, printJson, say, show, table } from "../output.ts";
import { readPassword } from "../password.ts";

export interface InitFlags {
  out?: string;
  force?: boolean;
  want?: Want[];
  render?: boolean;
  user?: string;
  json?: boolean;
}

const SHOWN_WIDTH = 80;
const DETAILS = {
  article: "; each links to an article",
  content: "; each links to a thread or another page of text",
  keys: "; each links to a page with more keys",
  none: "",
};

const SOURCES = {
  page: [],
  data: ["A script builds this list. The rule asks for the JSON behind it, and needs no browser for that."],
  browser: ["The rule reads the list in a browser."],
};

function sourceOf(written: string): string {
  const text = written.trim();
  if (/^https?:\/\//i.test(text)) {
    const address = text.replaceAll(" ", "%20");
    if (isWebAddress(address)) return address;
    throw new UsageError("bad-address", `${text} is not a valid address; write it as a browser shows it`);
  }
  const file = text.startsWith("file:///") ? fileURLToPath(text) : text;
  if (existsSync(file) && statSync(file).isFile()) return file;
  const reason = existsSync(file)
    ? "is not a file; name a saved page"
    : "is no file; an address starts with https:// or http://";
  throw new UsageError("bad-address", `${text} ${reason}`);
}

const exists = (file: string): UsageError =>
  new UsageError("file-exists", `${file} exists already; choose another name, or add --force to replace it`);

async function save(file: string, rule: string, force: boolean): Promise<void> {
  try {
    await mkdir(path.dirname(file), { recursive: true });
    await writeFile(file, rule, { flag: force ? "w" : "wx" });
  } catch (error) {
    throw codeOf(error) === "EEXIST" && existsSync(file) ? exists(file) : (diskError(error, file) ?? error);
  }
}

/** A record has too many keys, and too long ones, for a line of a table. */
function describe({ rowCount, hasPager, source, detail, records, notes }: WrittenRule): string {
  const shown = (value: unknown): string =>
    clip(typeof value === "string" ? value : JSON.stringify(value), SHOWN_WIDTH);
  return [
    ...SOURCES[source].map(translate),
    translate(
      `The rule gives ${plural(rowCount, "row")} on ${hasPager ? "the first two pages" : "the page"}${DETAILS[detail]}.\n`,
    ),
    ...records.map((record) => table(Object.entries(record).map(([id, value]) => [`  ${id}`, shown(value)]))),
    ...notes.map(translate),
  ].join("\n");
}

async function passwordFor(task: string): Promise<string> {
  const variable = passwordVariable(task);
  const password = process.env[variable] ?? (await readPassword({ isNew: false }));
  if (password) return password;
  throw new UsageError("no-password", `--user needs a password: type it, pipe it in, or set ${variable}`);
}

export async function init(
  url: string,
  { out, force = false, want = [], render = false, user, json }: InitFlags,
): Promise<void> {
  const source = sourceOf(url);
  const file = out === "-" ? undefined : out;
  if (file !== undefined && existsSync(file) && !force) throw exists(file);
  const login = user === undefined ? undefined : { user, password: await passwordFor(taskIdFor(source, file)) };
  const written = await initRule({ source, wants: want, render, file, login }, new AbortController().signal);
  if (file !== undefined) await save(file, written.rule, force);
  if (json) return printJson(written);
  if (file === undefined) await print(written.rule);
  show(describe(written));
  if (file !== undefined) say(`Wrote ${file}. Run it with: sluice run ${/\s/.test(file) ? `"${file}"` : file}`);
}
