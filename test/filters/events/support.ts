import Events from "../../../filters/events/events.ts";
import { runClass } from "../../support/filter-class.ts";

export const page = (body, { title = "", lang = "", head = "" } = {}) =>
  `<!doctype html><html lang="${lang}"><head><meta charset="utf-8"><title>${title}</title>${head}</head><body>
  <nav><a href="/">Home</a> <a href="/where">Location</a> <a href="/faq">FAQ</a></nav>${body}<footer>© 2026</footer></body></html>`;

/** The same markup for each row of values. */
export const each = (rows, markup) => rows.map((row, at) => markup(...row, at)).join("");

/** A site whose state lasts from page to page. Today is Sunday, 1 March 2026. */
export function site(options = {}, directory = ".") {
  const state = {};
  const events = new Events(options, directory);
  async function read(html, path = "/", settings = {}) {
    const url = `https://site.example${path}`;
    const { rows, effects } = await runClass(events, html, { url, state, timezone: "Asia/Shanghai", ...settings });
    for (const { key, value } of effects) state[key] = JSON.parse(JSON.stringify(value));
    return rows;
  }
  return { state, read };
}

const short = (date) => date?.slice(0, 16).replace("T", " ");

/** A row as "name | start → end | place". */
export const brief = ({ name, start, end, place }) =>
  [name, [short(start), short(end)].filter(Boolean).join(" → "), place].filter(Boolean).join(" | ");

export const briefsOf = async (html, path = "/", settings = {}) => (await site().read(html, path, settings)).map(brief);
