// A site on several hosts that keeps account of what it is asked.
import { range, startSite } from "../support/harness.mjs";

const PER_LIST = 100;

export const textOf = (page) => `harbour report number ${page}`;

/** Its pages take `latencyMs`, which may be changed. */
export async function startCrawlSite({ pages, hosts, latencyMs }) {
  const site = {
    latencyMs,
    /** By page: the times at which it was asked for. */
    asked: new Map(),
    /** The most requests that any one host has had in flight. */
    mostInFlight: 0,
    /** The pages in flight, by their clients' ports. */
    waiting: new Map(),
    ticks: 0,
  };
  const startHost = () => {
    let inFlight = 0;
    return startSite((request, response) => {
      const page = Number(request.url.slice(1));
      site.asked.set(page, [...(site.asked.get(page) ?? []), Date.now()]);
      site.mostInFlight = Math.max(site.mostInFlight, ++inFlight);
      const { remotePort } = request.socket;
      site.waiting.set(remotePort, page);
      let isOver = false;
      const end = () => {
        if (isOver) return;
        isOver = true;
        inFlight--;
        site.waiting.delete(remotePort);
        response.end(`<h1>${page}</h1><p>${textOf(page)}</p>`);
      };
      response.on("close", end);
      setTimeout(end, site.latencyMs);
    });
  };
  const servers = await Promise.all(range(0, hosts).map(startHost));
  const links = (urls) => urls.map((url) => `<a href="${url}"></a>`).join("");
  const front = await startSite(({ url }, response) => {
    if (url === "/tick") return void response.setHeader("cache-control", "no-store").end(`<p>${++site.ticks}</p>`);
    if (url === "/") return void response.end(links(range(0, Math.ceil(pages / PER_LIST)).map((list) => `/${list}`)));
    const first = Number(url.slice(1)) * PER_LIST;
    const listed = range(first, Math.min(pages, first + PER_LIST));
    response.end(links(listed.map((page) => `${servers[page % hosts].url}/${page}`)));
  });
  return Object.assign(site, { url: front.url });
}
