// Which ids and classes say what an element is, and which will be gone with the site's next build or next record.
import type { Element } from "domhandler";
import { memoize } from "../../engine/lazy.ts";

/** `meaningful` says what an element is, `layout` how it looks; `passing` differs between builds, rows or moments. */
export type NameKind = "meaningful" | "layout" | "passing";

const STATE =
  /^(?:is|has|no|not|ng|v)[-_]|(?:^|[-_])(?:odd|even|alt|first|last|active|current|cur|on|selected|open|closed|hover|focus|hidden|visible|show|shown|loaded|loading|lazy\w*|animated?|disabled|expanded|collapsed|new|featured|highlight(?:ed)?|sticky)$|[a-z](?:Odd|Even|First|Last|Active|Selected)$|--/;
/** What a publishing system says of one record: its category, its tags, its status. */
const OF_ONE_RECORD = /^(?:category|tag|cat|status|format|author|term)-(?!(?:name|list|links?|title|label|item|info)$)/;
const BUILT = /^(?:css|sc|jsx|jss|svelte|astro|emotion|styled|makeStyles|_ngcontent)-|^jss\d|^_[\w-]{4,}$/;
const UTILITY = new RegExp(
  "[:/[!@]|^(?:span|col|grid)_?\\d|^-?(?:[mp][trblxyse]?|[wh]|gap|z|order|offset|col|cols|span|grid|g[xy]|fs|fw|lh|f|fz)[-_]?(?:\\d+|auto|full|px|screen)$|" +
    "^(?:col|d|u|w|uk|tw|bg|flex|grid|font|align|justify|items|self|border|rounded|shadow|float|pull|overflow|leading|tracking|space|gap|min|max|opacity|position|object|inset|whitespace|transition|duration|cursor|line-clamp|aspect|divide|elementor|fa|pure|small|medium|large|[mp][trblxyse]?)-|" +
    "^(?:text|heading-style)-(?:[\\dx]*[sl]$|sm|md|lg|xl|h\\d|base|size|colou?r|weight|style|align|balance|left|right|center|start|end|muted|white|black|primary|secondary|dark|light|bold|nowrap|truncate|uppercase|\\w+-\\d+)|" +
    "^(?:clearfix|clear|cf|fix|f[lr]|left|right|center|flex|grid|block|inline|inline-block|relative|absolute|border|rounded|shadow|bold|italic|underline|uppercase|truncate|ellipsis|small|large|container|container-fluid|wrap|wrapper|inner|row|col|columns?|group|transition|red|blue|gr[ae]y|black|white|green|MsoNormal)$",
);
/** `Card_title__3xK9a`, `Card-module__title___3xK9a`, `_title_1a2b3_12` and `Card__Title-sc-1x2y3z-0`. */
const MODULE = /^(_?[A-Za-z][\w-]*?[A-Za-z](?:_{2,3}|-sc-|--))([\w-]{5,10})$|^(_[A-Za-z][A-Za-z-]+_)([a-z\d]{5})_\d+$/;

function looksRandom(word: string): boolean {
  if (word.length < 5) return false;
  const turnsToDigits = word.match(/\d[A-Za-z]/g)?.length ?? 0;
  const shortHumps = word.match(/[A-Z](?![a-z]{2})/g)?.length ?? 0;
  return (
    (turnsToDigits > 0 && !/^[a-z]{3,}[24][a-z]{3,}$/i.test(word)) ||
    (shortHumps > (word.length <= 7 ? 0 : 1) && /[a-z]/.test(word) && !/[a-z]{4}/.test(word))
  );
}

/** The part of a CSS module's class that survives a build. */
export function stemOf(name: string): string | undefined {
  const [, stem, hash = "", viteStem] = MODULE.exec(name) ?? [];
  return viteStem ?? (looksRandom(hash.replace(/[-_]/g, "")) || /\d.*[A-Z]|[A-Z].*\d/.test(hash) ? stem : undefined);
}

export const kindOfName = memoize((name): NameKind => {
  if (UTILITY.test(name)) return "layout";
  const isNumbered = /\d{3}|\d[._-]\d|[-_]\d+$|^[a-z]?\d+$/i.test(name);
  const isBuilt = BUILT.test(name) || stemOf(name) !== undefined || name.split(/[-_]+/).some(looksRandom);
  return isNumbered || isBuilt || STATE.test(name) || OF_ONE_RECORD.test(name) ? "passing" : "meaningful";
});

export function classesOf(element: Element): string[] {
  return element.attribs.class?.split(/\s+/).filter(Boolean) ?? [];
}

/** The classes that say what an element is, those of CSS modules without their hashes. */
export function meaningfulClasses(element: Element): string[] {
  return classesOf(element).flatMap((name) => (kindOfName(name) === "meaningful" ? name : (stemOf(name) ?? [])));
}
