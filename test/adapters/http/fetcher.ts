import { setMaxListeners } from "node:events";
import path from "node:path";
import { onTestFinished } from "vitest";
import { Politeness } from "../../../adapters/http/politeness.ts";
import { WebFetcher } from "../../../adapters/http/web-fetcher.ts";
import { loadRules } from "../../../services/rules/load.ts";
import { decodeText } from "../../../engine/web/charset.ts";
import { readLoginForm } from "../../../filters/page/login-form.ts";
import { answer } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";

export const typed = (contentType, body, headers = {}) =>
  answer(200, { "content-type": contentType, ...headers }, body);
export const redirect = (status, location, headers = {}) => answer(status, { location, ...headers });
/** A route that gives each request the next answer, and the last one from then on. */
export const inTurn =
  (...routes) =>
  (request, response) => {
    const route = routes.length > 1 ? routes.shift() : routes[0];
    return typeof route === "function" ? route(request, response) : route;
  };

/** A task that reads the heading of each page that the start page links to. */
export const follow = (start, settings = "", request = "") => `<task id="t">${settings}
  <filter id="list" in="${start}"><rows css="a"/><key id="url" css="@href"/></filter>
  <filter id="page" in="list.url">${request}<key id="h" css="h1"/></filter></task>`;

/** The fetcher of a task that starts at a site and has some settings, in this process. */
export async function fetcherFor(site, settings = "", { space = workspace() } = {}) {
  const rule = `<task id="t">${settings}<filter id="f" in="${site.url}/"><key id="h" css="h1"/></filter></task>`;
  const [{ plan }] = (await loadRules([space.write("RDF.xml", rule)])).tasks;
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const places = { filesFolder: path.join(space.dir, "files"), cookieFile: path.join(space.dir, "cookies/t.json") };
  const readForm = async (page, selector) => readLoginForm(page, selector);
  const fetcher = new WebFetcher({ plan, politeness: new Politeness(), signal: stop.signal, readForm, ...places });
  onTestFinished(() => fetcher.close());
  await fetcher.open();
  const address = (link) => (link.startsWith("/") ? site.url + link : link);
  const get = (link, request = {}, validators = undefined) =>
    fetcher.fetch({ method: "GET", url: address(link), headers: {}, ...request }, validators);
  const text = async (link, request = {}) => {
    const { page, kind } = await get(link, request);
    return page ? decodeText(page.bytes, page.contentType, page.charset) : kind;
  };
  const download = (link) => fetcher.download(address(link), `${site.url}/`);
  return { get, text, download, close: () => fetcher.close(), ...places };
}
