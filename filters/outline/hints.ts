import type { Element } from "domhandler";
import { memoize } from "../../engine/lazy.ts";

/** What an element's tag, role and class names say that it holds. */
export type Hint = "body" | "caption" | "clutter" | "comments" | "credits" | "hidden" | "teaser" | "none";

export const anyWord = (list: string): RegExp =>
  new RegExp(`(?:^| )(?:${list.replaceAll(" ", "|").replaceAll("+", " ?")})(?= |$)`);

const COMMENTS = anyWord("comments? commentlist cmt disqus kommentare? pinglun respond replies reply discussion");
const CLUTTER = anyWord(
  "ads? adv advert\\w* adsense dfp anzeige werbung sponsor\\w* promo\\w* banner outbrain taboola " +
    "nav navbar navigation menu breadcrumbs? crumbs? pagination pager paging page+links pagenav prev previous next " +
    "sidebar side+bar aside rail widget footer foot copyright disclaimer disclosure masthead toolbar tools toc " +
    "share\\w* sharing \\w+share social\\w* follow addthis fenxiang qrcode ewm rating vote likes? " +
    "related\\w* \\w+related recommend\\w* recirc\\w* popular trending teasers? read+more more+(?:stories|news|from|link) " +
    "also tuijian xiangguan xgyd hot newsletter subscri\\w+ signup sign+up login cta donate pay reward " +
    "cookies? consent gdpr modal popup overlay tooltip hovercard tags tag+list topics keywords button btn search " +
    "sr+only screen+reader\\w* visually+hidden skip noprint nocontent editsection navbox reflist catlinks hatnote",
);
const CREDITS = anyWord(
  "byline authors? bio meta metadata postmeta timestamp date time published posted dateline+date",
);
const CAPTION = anyWord("captions? \\w+caption credits? bildunterschrift gallery slideshow carousel player");
const BODY = anyWord(
  "(?:article|post|entry|story|news|blog|detail|main|rich|artikel|art)+(?:body|content|text|txt|con|cont) body+(?:text|copy) " +
    "artibody trs+u?editor zoom vsb+content\\w* wp+articlecontent rich+media+content pages+content markdown+(?:body|views)",
);
/** Classes that describe a post, a layout or a page builder, such as `tag-social` and `has-sidebar`, and not the element. */
const DESCRIPTIVE =
  /(?:^|\s)(?:(?:tag|category|format|status|type|topic|elementor)-|\S*?(?<![a-z])(?:has|with|no|is)[-_])\S+/g;

const BY_TAG: Record<string, Hint> = {
  nav: "clutter",
  aside: "clutter",
  footer: "clutter",
  dialog: "clutter",
  label: "clutter",
  figcaption: "caption",
};
const CLUTTER_ROLES = /^(?:navigation|complementary|contentinfo|banner|search|menu|dialog|alertdialog|toolbar|button)$/;

/** `entryContent post_body` becomes `entry content post body`. */
export function wordsOfNames(names: string): string {
  return names
    .replace(/([a-z])(?=[A-Z])/g, "$1 ")
    .toLowerCase()
    .replace(/[^a-z]+/g, " ");
}

const hintOfName = memoize((name): Hint => {
  const words = wordsOfNames(name);
  if (COMMENTS.test(words)) return "comments";
  if (CLUTTER.test(words)) return "clutter";
  if (CAPTION.test(words)) return "caption";
  if (CREDITS.test(words)) return "credits";
  return BODY.test(words) ? "body" : "none";
}, 20_000);

/** When an element's classes disagree, the first of these wins. */
const PRECEDENCE = ["body", "comments", "clutter", "caption", "credits"] as const;

const hintOfNames = memoize((names): Hint => {
  const hints = names.replace(DESCRIPTIVE, "").split(/\s+/).map(hintOfName);
  return PRECEDENCE.find((hint) => hints.includes(hint)) ?? "none";
}, 20_000);

export function namesOf({ attribs }: Element): string {
  return `${attribs.class ?? ""} ${attribs.id ?? ""}`.slice(0, 300);
}

export function hintOf(element: Element): Hint {
  const { name, attribs } = element;
  if (name === "body" || name === "html") return "none";
  if (attribs.itemprop?.includes("articleBody")) return "body";
  if (Object.hasOwn(BY_TAG, name)) return BY_TAG[name] ?? "none";
  if (name === "table" && attribs.class?.includes("infobox")) return "clutter";
  if (attribs.role && CLUTTER_ROLES.test(attribs.role)) return "clutter";
  // A heading's id is made from its words.
  if (/^h\d$/.test(name)) return hintOfNames((attribs.class ?? "").slice(0, 300));
  return attribs.class || attribs.id ? hintOfNames(namesOf(element)) : "none";
}

export function isHidden({ attribs }: Element): boolean {
  return (
    attribs.hidden !== undefined ||
    (attribs.style !== undefined && /display\s*:\s*none/i.test(attribs.style)) ||
    (attribs.class !== undefined &&
      /(?:^|\s)(?:hidden|hide)(?:\s|$)/.test(attribs.class) &&
      !attribs.class.includes(":"))
  );
}
