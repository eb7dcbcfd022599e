// How many of a list's records does the rule find that `sluice init` writes unaided?
// Usage: node bench/init.mjs FOLDER [--sites tuning|held-out|all] [--only PAGE] [--rules]
// FOLDER has gold.jsonl (page, site, kind, events[].name) and pages/PAGE.html.gz. Each list is served on loopback, where
// every other address is missing, and the rule is run with `sluice run`. A record is found if one row's value in one
// column, the same for the whole page, has a token F1 of 0.6 with its name, each row counting once.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import http from "node:http";
import { tmpdir } from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";

const SLUICE = path.join(import.meta.dirname, "../dist/app/sluice.js");
const options = { sites: { type: "string", default: "all" }, only: { type: "string" }, rules: { type: "boolean" } };
const { values: flags, positionals } = parseArgs({ options, allowPositionals: true });
const [folder] = positionals;
if (!folder) {
  console.error("usage: node bench/init.mjs FOLDER [--sites tuning|held-out|all] [--only PAGE] [--rules]");
  process.exit(2);
}

const jsonLines = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const tokensOf = (text) =>
  String(text ?? "")
    .normalize("NFKC")
    .toLowerCase()
    .match(/\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{N}])+/gu) ?? [];

function tokenF1(a, b) {
  const left = [...a];
  const shared = b.filter((token) => left.includes(token) && left.splice(left.indexOf(token), 1)).length;
  return (2 * shared) / (a.length + b.length || 1);
}

/** The size of the largest one-to-one matching. */
function countFound(names, values) {
  const fitting = names.map((name) => [...values.keys()].filter((at) => tokenF1(name, values[at]) >= 0.6));
  const owners = new Map();
  const assign = (name, seen) =>
    fitting[name].some(
      (at) =>
        !seen.has(at) && seen.add(at) && (!owners.has(at) || assign(owners.get(at), seen)) && owners.set(at, name),
    );
  return names.filter((_, name) => assign(name, new Set())).length;
}

async function measure({ page, url, events }) {
  const bytes = gunzipSync(readFileSync(path.join(folder, "pages", `${page}.html.gz`)));
  const address = new URL(url ?? "http://site/").pathname;
  // A <base> would lead the pager and the rows' links to the real site.
  const html = Buffer.from(bytes.toString("latin1").replace(/<base\s[^>]*>/gi, ""), "latin1");
  const server = http.createServer((request, response) =>
    request.url === address
      ? response.writeHead(200, { "content-type": "text/html" }).end(html)
      : response.writeHead(404).end(),
  );
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const cwd = mkdtempSync(path.join(tmpdir(), "sluice-init-"));
  const sluice = (...args) =>
    new Promise((resolve) =>
      execFile(process.execPath, [SLUICE, ...args], { cwd }, (error, stdout, stderr) =>
        resolve({ error, stdout, stderr }),
      ),
    );
  try {
    const written = await sluice("init", `http://127.0.0.1:${server.address().port}${address}`, "--out", "rule.xml");
    if (flags.rules) console.log(written.error ? "" : readFileSync(path.join(cwd, "rule.xml"), "utf8"), written.stderr);
    const rows = written.error ? [] : jsonLines((await sluice("run", "rule.xml", "--out", "-")).stdout);
    const names = events.map(({ name }) => tokensOf(name));
    const columns = Object.keys(rows[0] ?? {}).map((key) => ({
      key,
      found: countFound(
        names,
        rows.map((row) => tokensOf(row[key])),
      ),
    }));
    const [{ key = "", found = 0 } = {}] = columns.sort((a, b) => b.found - a.found);
    return { page, records: names.length, rows: rows.length, found, key };
  } finally {
    server.close().closeAllConnections();
    rmSync(cwd, { recursive: true });
  }
}

const lists = jsonLines(readFileSync(path.join(folder, "gold.jsonl"), "utf8")).filter(({ kind }) => kind === "list");
// Every third site, in the order of their names' hashes, is never looked at while the code is tuned.
const hashOf = (site) => createHash("sha256").update(site).digest("hex");
const hashes = [...new Set(lists.map(({ site }) => hashOf(site)))].sort();
const partOf = ({ site }) => (hashes.indexOf(hashOf(site)) % 3 === 2 ? "held-out" : "tuning");

for (const part of flags.sites === "all" ? ["tuning", "held-out"] : [flags.sites]) {
  const results = [];
  for (const list of lists.filter((each) => partOf(each) === part && each.page.startsWith(flags.only ?? "")))
    results.push(await measure(list));
  const sum = (count) => results.reduce((total, result) => total + count(result), 0);
  const percent = (share) => `${(share * 100).toFixed(1)}%`;
  console.table(results);
  console.log(
    `${part}: ${sum(({ found, records }) => found >= records * 0.9)} of ${results.length} pages with at least 90% of their records found, ` +
      `${sum(({ found, records, key }) => found >= records * 0.9 && key === "title")} of them in the key "title"; ` +
      `recall ${percent(sum(({ found }) => found) / sum(({ records }) => records))}, precision ${percent(sum(({ found }) => found) / sum(({ rows }) => rows))}`,
  );
}
