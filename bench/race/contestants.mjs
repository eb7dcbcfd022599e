// How each contestant is installed, started and read back. The peers live in bench/.peers, outside the package.
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import Database from "better-sqlite3";

const PEERS = path.join(import.meta.dirname, "../.peers");
export const SLUICE = path.join(import.meta.dirname, "../../dist/app/sluice.js");
const here = (name) => path.join(import.meta.dirname, name);
const has = (program) => spawnSync(program, ["--version"]).error === undefined;
const install = (program, ...args) => execFileSync(program, args, { cwd: PEERS, stdio: ["ignore", 2, 2] });
const readJsonLines = (folder) =>
  readFileSync(path.join(folder, "out.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

export function sluicebox(keys) {
  return {
    name: `Sluicebox, ${{ css: "CSS keys", markers: "marker keys", browser: "in a browser", follow: "<follow>" }[keys]}`,
    usesCss: keys !== "markers",
    command: (start) => [process.execPath, SLUICE, "run", here(`${keys}.xml`), "--param", `start=${start}`],
    records(folder) {
      const db = new Database(path.join(folder, ".sluice/data.db"));
      const rows = db.prepare("select url, title, heading, text from pages").all();
      db.close();
      return rows;
    },
  };
}

const CRAWLERS = {
  cheerio: { name: "CheerioCrawler", script: "crawlee.mjs", packages: [] },
  playwright: { name: "PlaywrightCrawler", script: "crawlee-playwright.mjs", packages: ["playwright@1"] },
};

export function crawlee(kind = "cheerio") {
  const { name, script, packages } = CRAWLERS[kind];
  mkdirSync(PEERS, { recursive: true });
  const manifest = path.join(PEERS, `node_modules/@crawlee/${kind}/package.json`);
  if (!existsSync(manifest)) {
    console.error("Installing Crawlee from npm…");
    if (!existsSync(path.join(PEERS, "package.json")))
      writeFileSync(path.join(PEERS, "package.json"), '{ "private": true }\n');
    install("npm", "install", "--ignore-scripts", "--loglevel=error", `@crawlee/${kind}@3`, ...packages);
  }
  copyFileSync(here(`peers/${script}`), path.join(PEERS, script));
  return {
    name: `Crawlee ${JSON.parse(readFileSync(manifest, "utf8")).version} ${name}`,
    isPeer: true,
    usesCss: true,
    command: (start) => [process.execPath, path.join(PEERS, script), start, "out.jsonl"],
    records: readJsonLines,
  };
}

export function scrapy() {
  mkdirSync(PEERS, { recursive: true });
  const own = path.join(PEERS, "scrapy/bin/scrapy");
  if (!existsSync(own) && has("micromamba")) {
    console.error("Installing Scrapy from conda-forge…");
    install(
      "micromamba",
      "create",
      "--yes",
      "--quiet",
      "--prefix",
      path.join(PEERS, "scrapy"),
      "--channel",
      "conda-forge",
      "scrapy",
    );
  } else if (!existsSync(own) && !has("scrapy")) {
    console.error("Installing Scrapy from Debian (this needs root; or put micromamba or scrapy on PATH)…");
    install("apt-get", "install", "--yes", "python3-scrapy");
  }
  const program = existsSync(own) ? own : "scrapy";
  return {
    name: execFileSync(program, ["version"], { encoding: "utf8" }).trim(),
    isPeer: true,
    usesCss: true,
    command: (start) => [program, "runspider", here("peers/spider.py"), "-a", `first=${start}`, "-O", "out.jsonl"],
    records: readJsonLines,
  };
}

/** Debian keeps Go's libraries as source in one folder, outside the module system. */
const DEBIAN_GOPATH = "/usr/share/gocode";

export function go() {
  mkdirSync(PEERS, { recursive: true });
  if (!existsSync(`${DEBIAN_GOPATH}/src/github.com/PuerkitoBio/goquery`)) {
    console.error("Installing Go and goquery from Debian (this needs root)…");
    install("apt-get", "install", "--yes", "golang-go", "golang-github-puerkitobio-goquery-dev");
  }
  const program = path.join(PEERS, "race-go");
  const env = { ...process.env, GO111MODULE: "off", GOPATH: DEBIAN_GOPATH };
  execFileSync("go", ["build", "-o", program, here("peers/race.go")], { env, stdio: ["ignore", 2, 2] });
  return {
    name: `Go ${/go([\d.]+)/.exec(execFileSync("go", ["version"], { encoding: "utf8" }))[1]}, goquery`,
    isGo: true,
    usesCss: true,
    command: (start) => [program, start, "out.jsonl"],
    records: readJsonLines,
  };
}
