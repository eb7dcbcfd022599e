// Guesses at how a browser gets more of a list, the likeliest first. The caller tries them.
import type { Element } from "domhandler";
import { selectCss } from "../../filters/html/css.ts";
import { scriptLinkOf } from "../../filters/html/script-links.ts";
import { textOfNode } from "../../filters/html/text.ts";
import type { OpenPage } from "../../filters/page/open-page.ts";
import { classesOf } from "../selectors/names.ts";
import { escapeName, quoted } from "../selectors/traits.ts";
import { ancestorsOf } from "../selectors/tree.ts";
import type { PagerDraft } from "./draft.ts";
import { NEXT_SIGN, NEXT_WORDS } from "./pagers.ts";

const MORE_WORDS =
  /^(?:(?:load|show|view|see) )?more(?: \w+)?$|^(?:点击)?(?:加载|查看|显示|展开)?更多.{0,2}$|^mehr(?: laden| anzeigen)?$|^もっと見る$/i;
const MORE_NAME = /(?:^|[-_]|load|show)more(?:$|[-_A-Z])/i;
const NEXT_NAME = /(?:^|[-_])next(?:$|[-_]|page)/i;
const NOT_A_PAGER = /carousel|slide|swiper|slick|banner|calendar|datepicker/i;
const SCROLLS = /infinite.?scroll|IntersectionObserver|onscroll|\.scroll\(|["']scroll["']/i;

const wordsOf = (element: Element): string =>
  textOfNode(element)
    .replace(/[^\p{L}\p{N} ]/gu, "")
    .trim();

/** What is clicked to run a script, and is not a part of a row. */
function controlsOf(page: OpenPage, rows: Element[]): Element[] {
  const inRows = new Set(rows);
  const css = "a, button, [onclick], [role=button], [class*=more i], [id*=more i], [class*=next i], [id*=next i]";
  return selectCss(css, page.piece.anchor.tree.root, false).filter((control) => {
    const line = [control, ...ancestorsOf(control)];
    const leadsAway = [control, ...selectCss("a", control, false)].some(
      ({ attribs }) => attribs.href !== undefined && !scriptLinkOf(attribs.href),
    );
    const isForeign = line.some((each) => inRows.has(each) || NOT_A_PAGER.test(each.attribs.class ?? ""));
    return !leadsAway && !isForeign && textOfNode(control).length < 40;
  });
}

/** A selector that says what the control is for, and so holds on later pages too. */
function selectorOf(control: Element, page: OpenPage, words: RegExp, name: RegExp): string | undefined {
  const { attribs, name: tag } = control;
  const text = textOfNode(control);
  const said = words.test(wordsOf(control)) || (name === NEXT_NAME && NEXT_SIGN.test(text));
  const choices = [
    ...(attribs.id && (said || name.test(attribs.id)) ? [`#${escapeName(attribs.id)}`] : []),
    ...classesOf(control).flatMap((each) => (name.test(each) ? `${tag}.${escapeName(each)}` : [])),
    ...["aria-label", "title"].flatMap((each) =>
      words.test(attribs[each]?.trim() ?? "") ? `${tag}[${each}=${quoted(attribs[each] ?? "")}]` : [],
    ),
    ...(said ? [`${tag}:contains(${quoted(text)})`] : []),
  ];
  return choices.find((css) => selectCss(css, page.piece.anchor.tree.root, false)[0] === control);
}

/** Any page that scripts have built may grow when it is scrolled. Another must show a sign of that. */
export function* guessScriptPagers(page: OpenPage, rows: Element[], isRendered: boolean): Generator<PagerDraft> {
  const controls = controlsOf(page, rows);
  const selectors = (words: RegExp, name: RegExp): string[] =>
    controls.flatMap((control) => selectorOf(control, page, words, name) ?? []);
  const more = selectors(MORE_WORDS, MORE_NAME);
  for (const css of more.slice(0, 2))
    yield {
      step: { name: "click", css },
      settings: {},
      comment: 'Clicks until nothing more comes. times="5" stops after five.',
    };
  for (const click of selectors(NEXT_WORDS, NEXT_NAME)
    .filter((css) => !more.includes(css))
    .slice(0, 2))
    yield { settings: { click }, comment: 'Clicks on to each further page. Add count="5" to stop after five pages.' };
  if (isRendered || SCROLLS.test(page.piece.source))
    yield {
      step: { name: "scroll" },
      settings: {},
      comment: 'Scrolls until nothing more comes. times="5" stops after five.',
    };
}
