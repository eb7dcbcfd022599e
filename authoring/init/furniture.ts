// The parts of a page that surround its content: menus, footers, sidebars and the like.
import type { Element } from "domhandler";
import { wordsOf } from "./vocabulary.ts";

const TAGS = new Set(["nav", "footer", "aside"]);
const ROLES = /^(?:navigation|banner|contentinfo|complementary|menu|menubar|dialog|tablist|search)$/;
const WORDS =
  /^(?:(?:sub|main|top|side|mega|left)?(?:nav|menu)(?:bar|s|igation)?|foot(?:er)?|side(?:bar)?|aside|breadcrumbs?|crumbs?|pagination|pager|dropdown|cookies?|consent|modal|popup|offcanvas|social|share|sharing|related|recommend(?:ed|ations)?|popular|trending|hot|friend(?:links?)?|yqlj|copyright|sitemap|languages?|facets?|filters?|newsletter|datepicker|toolbar|topbar|masthead|ads?|advert\w*|sponsors?)$/;
/** `has-sidebar` and `layout-with-nav` describe a page, not its sidebar. */
const ABOUT_THE_PAGE = /^(?:has|with|without|no|is|layout|page|template|content|main|results?|container|wrapper)$/;

/** From 0 to 1: how sure it is that an element is furniture. Its tag or role says more than its name. */
export function furnitureIn({ name, attribs }: Element): number {
  if (name === "body" || name === "html" || name === "main") return 0;
  if (TAGS.has(name) || ROLES.test(attribs.role ?? "")) return 0.9;
  const names = `${attribs.id ?? ""} ${attribs.class ?? ""}`.split(/\s+/).map(wordsOf);
  const isNamed = names.some(
    (words) =>
      words.some((word) => WORDS.test(word)) &&
      !words.some((word) => ABOUT_THE_PAGE.test(word) && !/nav|menu/.test(words.at(-1) ?? "")),
  );
  if (isNamed) return 0.8;
  if (name === "header" || names.some((words) => words.length <= 2 && /^head(?:er)?$/.test(words.at(-1) ?? "")))
    return 0.6;
  // A carousel mostly shows a few of the records that the page lists below it.
  if (names.flat().some((word) => /^(?:carousel|slider|slideshow|swiper|slick)$/.test(word))) return 0.45;
  return "hidden" in attribs || /display:\s*none/.test(attribs.style ?? "") ? 0.5 : 0;
}
