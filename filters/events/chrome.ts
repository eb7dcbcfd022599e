// The site's own furniture. Its addresses, opening hours and menus stand on every page, and say nothing of an event.
import { closest, widest } from "../outline/boxes.ts";
import { type LeafBox, sizeOf } from "../outline/leaves.ts";
import { groupBy } from "../outline/runs.ts";
import { type Clue, linkOf } from "./clue.ts";

const MAX_FOOTER_LEAVES = 120;
const MIN_MENU_ITEMS = 5;
const LEGAL_NOTICE =
  /(?:©|copyright) ?(?:19|20)\d\d|all rights reserved|版[权權]所有|ICP[备備证]|^(?:impressum|imprint|datenschutz\w*|privacy(?: policy| notice)?)$/i;

/** Marks the navigation and the footer. The days must have been read. */
export function markChrome(clues: Clue[], boxes: LeafBox[]): void {
  for (const { first, end } of [...namedChrome(clues, boxes), ...unnamedFooters(clues)])
    for (const clue of clues.slice(first, end)) clue.isChrome = true;
}

function* namedChrome(clues: Clue[], boxes: LeafBox[]): Generator<LeafBox> {
  // A page has one footer, and each of its cards may have one.
  const footers = groupBy(
    boxes.filter(({ tag, attributes }) => tag === "footer" || attributes.class === "footer"),
    ({ path }) => path,
  );
  const isRepeated = (box: LeafBox): boolean =>
    (footers.get(box.path) ?? []).slice(0, 3).some(({ parent }) => parent !== box.parent);
  let done = 0;
  for (const box of boxes) {
    const { tag, attributes } = box;
    const isFooter = tag === "footer" || attributes.id === "footer" || attributes.class === "footer";
    const isPageFooter =
      isFooter &&
      clues.length - box.end < 30 &&
      !isRepeated(box) &&
      !closest(box, (above) => /^(?:article|li|main)$/.test(above.tag));
    const isChrome = isPageFooter || tag === "nav" || /^(?:navigation|contentinfo)$/.test(attributes.role ?? "");
    // An unclosed <nav> swallows the page.
    if (!isChrome || box.first < done || (box.end === clues.length && box.first < clues.length / 10)) continue;
    yield box;
    done = box.end;
  }
}

/** Whatever its markup, the footer is the block around the legal notice that has nothing of an event in it. */
function unnamedFooters(clues: Clue[]): LeafBox[] {
  const followsDay = (index: number): boolean => clues.slice(Math.max(0, index - 8), index).some(({ days }) => days[0]);
  const isContent = ({ days, field, box, index }: Clue): boolean =>
    days.length > 0 ||
    (field === "place" && followsDay(index)) ||
    box.tag === "h1" ||
    !!closest(box, ({ tag }) => tag === "article");
  const isFooter = (box: LeafBox): boolean =>
    box.first > 0 &&
    box.tag !== "main" &&
    sizeOf(box) <= MAX_FOOTER_LEAVES &&
    !clues.slice(box.first, box.end).some(isContent);
  return clues
    .slice(-MAX_FOOTER_LEAVES / 2)
    .filter(({ text, box }) => text.length < 200 && LEGAL_NOTICE.test(text) && isFooter(box))
    .map(({ box }) => widest(box, isFooter));
}

/** An item of a long list of nothing but links, such as a menu that is no `<nav>`. */
export function isInMenu(clues: Clue[], { box }: Clue): boolean {
  const list = closest(box, ({ tag }) => tag === "ul", 4);
  const items = list ? clues.slice(list.first, Math.min(list.end, list.first + 2 * MIN_MENU_ITEMS)) : [];
  return items.length >= MIN_MENU_ITEMS && items.every((item) => item.days.length === 0 && linkOf(item));
}

/** In the site's header, and not in that of the event. */
export function isInBanner({ box }: Clue, name: Clue): boolean {
  const header = closest(box, ({ tag, attributes }) => tag === "header" || attributes.role === "banner");
  return (
    header !== undefined &&
    header.end <= name.index &&
    !closest(header, ({ tag }) => tag === "main" || tag === "article")
  );
}
