import { answer, linksTo, serve } from "../support/site.ts";

const GOODS = { "/pan": "Gold pan", "/sieve": "Classifier sieve", "/box": "淘金溜槽" };

/**
 * The site of the stored states. A run is resumed only for the same addresses, so the rules ask for http://shop.test/
 * and reach this server as their proxy. While `holds` names a page, that page does not answer.
 */
export async function openShop() {
  const shop = { goods: { ...GOODS }, holds: undefined, asked: [] };
  const site = await serve({
    "/hook": answer(204),
    "*"(request, response) {
      const { pathname } = new URL(request.url);
      if (pathname === "/robots.txt") return answer(404)(request, response);
      shop.asked.push(pathname);
      if (pathname === shop.holds) return undefined;
      return pathname === "/" ? linksTo(...Object.keys(shop.goods)) : `<h1>${shop.goods[pathname]}</h1>`;
    },
  });
  return Object.assign(shop, { site, env: { SHOP: site.url, SLUICE_TAKEOVER: "2s" } });
}
