// The licence notices of the packages whose code esbuild has copied into the build.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";

const PACKAGE_FOLDER = /^(?:.*\/)?node_modules\/(?:@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(?:licen[cs]e|copying|notice)\b/i;

function bundledFolders(metafiles) {
  const inputs = metafiles.flatMap(({ outputs }) => Object.values(outputs).flatMap((o) => Object.entries(o.inputs)));
  const kept = inputs.filter(([, { bytesInOutput }]) => bytesInOutput > 0);
  return new Set(kept.flatMap(([file]) => PACKAGE_FOLDER.exec(file) ?? []));
}

function noticeOf(folder) {
  const read = (file) => readFileSync(path.join(folder, file), "utf8").trim();
  const { name, version, license, author } = JSON.parse(read("package.json"));
  const texts = readdirSync(folder)
    .filter((file) => NOTICE_FILE.test(file))
    .map(read);
  if (texts.length === 0) {
    if (!license || !author) throw new Error(`${name} states no licence or no author, so it must not be bundled`);
    texts.push(`By ${author.name ?? author}. The package names its licence, and has no text of it.`);
  }
  return [`${name} ${version}${typeof license === "string" ? ` (${license})` : ""}`, ...texts].join("\n\n");
}

/** One text with the notice of every package that has code in the builds which the metafiles describe. */
export function noticesOf(metafiles) {
  const notices = [...bundledFolders(metafiles)].map(noticeOf).sort();
  const introduction = "The files of this folder contain code of the packages below, each under its own licence.";
  return `${[introduction, ...notices].join(`\n\n${"=".repeat(80)}\n`)}\n`;
}
