// A PDF places glyphs, not words. So a Chinese word may come spaced out, cut by a line end, or in the forms of radicals.

export interface PlacedText {
  str: string;
  x: number;
  width: number;
  fontSize: number;
  hasEOL: boolean;
}

/** The characters that U+2E80 to U+2EF3 show, from Unicode's EquivalentUnifiedIdeograph.txt. NFKC leaves these alone. */
const RADICALS = [
  ..."⺀厂乛乚乙亻冂𠘨刀刂卜㔾小小兀尣尢𡯂巳幺彑𫜹忄心扌攵\u2e9a旡日月歺母民氵氺灬爫爫丬牛犭王𤴔目示礻𥫗糹纟罓罒㓁冗𦉫羊𦍌𦍋耂肀聿肉𦥑艹艹艹虎衤",
  ..."覀西见角𧢲讠贝𧾷车辶辶辶邑钅長镸长门𨸏阝雨青韦页风飞食𩙿飠饣𩠐马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟",
];
const OTHER_FORMS = /[\u2e80-\u2ef3\u2f00-\u2fd5\uf900-\ufaff\ufb00-\ufb06\u{2f800}-\u{2fa1d}]/gu;
/** Fonts for simplified Chinese draw these radicals with the glyphs of the simplified characters. */
const SIMPLIFIED: Partial<Record<string, string>> = { "\u2f3e": "户", "\u2fad": "青", "\u2fc8": "黄" };
const ONLY_SIMPLIFIED = /[这们为个时说对开关发经过进现务业产门长东车银账资]/;
/** In widths of a character. Columns of a table stand further apart than the letters of a heading. */
const WIDEST_SPACING = 1.6;
const SINGLE_CHARACTERS = /(?<!\S)\S(?: \S(?!\S))+/gu;
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/gu;

export function textOfPages(pages: PlacedText[][]): string {
  const written = pages.map(textOfPage).join("\n");
  const regional = ONLY_SIMPLIFIED.test(written) ? SIMPLIFIED : {};
  return written
    .replace(OTHER_FORMS, (form) => regional[form] ?? RADICALS[form.charCodeAt(0) - 0x2e80] ?? form.normalize("NFKC"))
    .replace(SINGLE_CHARACTERS, (run) => ((run.match(UNSPACED)?.length ?? 0) > 1 ? run.replaceAll(" ", "") : run))
    .replace(/^.{25,}[\p{Script=Han}，、]\n(?=\p{Script=Han})/gmu, (fullLine) => fullLine.slice(0, -1));
}

/** A wide gap becomes a tab. */
function textOfPage(items: PlacedText[]): string {
  let [text, gap, end] = ["", "", 0];
  for (const { str, x, width, fontSize, hasEOL } of items) {
    if (str.trim()) {
      text += (gap === " " && Math.abs(x - end) > WIDEST_SPACING * fontSize ? "\t" : gap) + str;
      [gap, end] = ["", x + width];
    } else if (str) gap ||= " ";
    if (hasEOL) gap = "\n";
  }
  return text;
}
