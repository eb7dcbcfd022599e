// The race's server, in a process of its own: lists of 100 links, each to a real saved page under its own address.
import { readdirSync, readFileSync } from "node:fs";
import http from "node:http";
import path from "node:path";
import { gunzipSync } from "node:zlib";

export const LINKS_PER_LIST = 100;

/** For the browsers' race, each page is empty until its script has loaded the saved one. */
const SHELL = Buffer.from(`<!doctype html><title></title><body><script src="/app.js"></script>`);
const APP = `fetch(location.pathname.replace("page", "data")).then((reply) => reply.text()).then((html) => {
  const saved = new DOMParser().parseFromString(html, "text/html");
  document.title = saved.title;
  document.body.replaceChildren(...saved.body.childNodes);
  document.body.className = "ready";
});`;

/** The .html and .html.gz files of a folder, in a fixed order. */
export function readPages(folder) {
  const names = readdirSync(folder).filter((name) => /\.html?(\.gz)?$/.test(name));
  if (names.length === 0) throw new Error(`${folder} has no .html or .html.gz files`);
  return names.sort().map((name) => {
    const bytes = readFileSync(path.join(folder, name));
    return { name, bytes: name.endsWith(".gz") ? gunzipSync(bytes) : bytes };
  });
}

function listPage(number, total, origins) {
  const first = (number - 1) * LINKS_PER_LIST;
  const ids = Array.from({ length: Math.min(LINKS_PER_LIST, total - first) }, (_, index) => first + index);
  const links = ids.map((id) => `<li><a class="item" href="${origins[id % origins.length]}/page/${id}">${id}</a></li>`);
  const next = first + LINKS_PER_LIST < total ? `<a class="next" href="/list/${number + 1}">next</a>` : "";
  return Buffer.from(`<!doctype html><title>List</title><ul>${links.join("\n")}</ul>${next}`);
}

/** A saved page whose own links are disabled, with links to others of the site. Most lead to pages seen before. */
function linkedPage(saved, number, total, count) {
  const targets = Array.from({ length: count }, (_, index) => (number * count + index + 1) % total);
  const links = targets.map((target) => `<a href="/page/${target}">Page ${target}</a>`);
  return Buffer.concat([saved, Buffer.from(`<nav>${links.join(" ")}</nav>`)]);
}

async function serve({ folder, total, hosts, latencyMs, isScripted, linksPerPage }) {
  const pages = readPages(folder);
  for (const page of linksPerPage > 0 ? pages : [])
    page.bytes = Buffer.from(page.bytes.toString("latin1").replaceAll(" href=", " data-href="), "latin1");
  const origins = [];
  let tally = { requests: 0 };
  const answer = (request, response) => {
    const [, kind, number] = request.url.split("/");
    if (kind === "app.js")
      return response.writeHead(200, { "content-type": "text/javascript", "cache-control": "max-age=600" }).end(APP);
    const saved = /^\d+$/.test(number) && pages[number % pages.length].bytes;
    const body = {
      list: () => listPage(Number(number), total, origins),
      page: () =>
        saved && (isScripted ? SHELL : linksPerPage ? linkedPage(saved, Number(number), total, linksPerPage) : saved),
      data: () => saved,
    }[kind]?.();
    if (!body) return response.writeHead(404).end();
    tally.firstAt ??= performance.now();
    const send = () => {
      response.writeHead(200, { "content-type": "text/html; charset=utf-8", "content-length": body.length }).end(body);
      tally.requests++;
      tally.lastAt = performance.now();
    };
    if (latencyMs > 0) setTimeout(send, latencyMs);
    else send();
  };
  while (origins.length < hosts) {
    const server = http.createServer(answer);
    await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
    origins.push(`http://127.0.0.1:${server.address().port}`);
  }
  process.on("message", () => {
    process.send({ requests: tally.requests, spanMs: tally.lastAt - tally.firstAt });
    tally = { requests: 0 };
  });
  process.on("disconnect", () => process.exit());
  process.send({
    origins,
    names: pages.map(({ name }) => name),
    averageBytes: pages.reduce((sum, { bytes }) => sum + bytes.length, 0) / pages.length,
  });
}

if (process.argv[1] === import.meta.filename) await serve(JSON.parse(process.argv[2]));
