import { initRule } from "../../../authoring/init/init.ts";
import { serve } from "../../support/site.ts";

export const NAMES = [
  "Harbour lights return",
  "A bridge too narrow",
  "Ferry fares go up",
  "The last lamplighter",
  "Winter market opens",
  "New roof for the baths",
];
export const TITLES = [
  "关于开展安全生产检查的通知",
  "第二批科研项目申报指南",
  "关于调整办公时间的公告",
  "秋季学期选课工作安排",
  "图书馆闭馆维修通知",
  "优秀教师评选结果公示",
];
/** Each of the six records, by its title and its number from 1. */
export const each = (write, names = NAMES) => names.map((name, at) => write(name, at + 1)).join("\n");
const links = (count, word) =>
  Array.from(
    { length: count },
    (_, at) => `<li><a href="/${word}/${at}">${word} and ${"more ".repeat(at % 3)}${at}</a></li>`,
  ).join("");

/** The content among a menu, a sidebar and a footer, each longer than the list. */
export const framed = (content) => `<!doctype html><title>The Harbour Post</title>
  <div id="top"><ul>${links(14, "Section")}</ul></div>${content}
  <div class="sidebar"><h3>Most read</h3><ul>${each((_, n) => `<li><a href="/old/${n}">An older story that many people read, part ${n}</a> <i>2025-01-0${n}</i></li>`)}${links(3, "Old")}</ul></div>
  <footer><ul>${links(20, "About")}</ul></footer>`;

/** Serves the routes, and writes a rule for the one at `path`. */
export async function init(routes, { path = "/", want = {}, render = false } = {}) {
  const site = await serve(routes);
  const wants = Object.entries(want).map(([id, text]) => ({ id, text }));
  const written = await initRule({ source: site.url + path, wants, render }, new AbortController().signal);
  const records = JSON.parse(JSON.stringify(written.records).replaceAll(site.url, ""));
  return { ...written, records, site };
}
