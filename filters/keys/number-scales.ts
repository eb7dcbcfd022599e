// The words and letters that multiply a number: 1.2万, 20K, 3 Mio.
import { knownLanguage } from "../../dates/languages.ts";
import { anyOf, LETTER, plainSpelling } from "../../dates/spelling.ts";
import { memoize } from "../../engine/lazy.ts";
import { hasCurrency } from "./number-signs.ts";

export interface Scale {
  /** Of ten. */
  power: number;
  /** How many characters it takes. */
  length: number;
  /** What smaller units add, as the 2000万 of 1亿2000万 does. */
  rest?: number;
}

const NONE: Scale = { power: 0, length: 0 };
const powers = (table: Record<number, string>): Map<string, number> =>
  new Map(Object.entries(table).flatMap(([power, words]) => words.split(" ").map((word) => [word, Number(power)])));

const HAN = powers({ 1: "十", 2: "百 백", 3: "千 천", 4: "万 萬 만", 8: "亿 億 억", 12: "兆 조" });
/** 千克 is a kilogram, and 兆 is also "mega". */
const HAN_UNIT =
  /^ ?(?:[十百千천백]?[万萬만]?[亿億억]|[十百千천백]?[万萬만]|[千천](?![克米瓦卡焦帕赫伏字])|百(?![分度科克米帕])|[兆조](?=[円원元\d]|$))/;
/** What means the same in every language that has it. */
const WORDS = powers({
  2: "hundred",
  3: "thousand tsd tausend tys тыс тис хил mila ribu rb nghìn",
  5: "lakh lakhs",
  6: "million millions millionen millón millones milhão milhões milione milioni miljoen mio mln mn млн juta jt triệu",
  7: "crore crores",
  9: "billion bn mrd md mld mdr milliard milliards milliarde milliarden miljard bilhão bilhões млрд miliar",
  12: "trillion tn trn трлн triliun",
});
/** A thousand in Spain, and a million in England. */
const DOUBTFUL = /^ ?(?:mil|mill|bio|bil)(?![a-zà-ž])/i;
const WORD = new RegExp(`^ ?([${LETTER}]{2,12})(?![${LETTER}])`, "i");

/** A language's own words, from its locale data. */
const wordsOf = memoize((language) => {
  const found = new Map<string, number>();
  for (const compactDisplay of ["short", "long"] as const) {
    const format = new Intl.NumberFormat(language, { notation: "compact", compactDisplay, numberingSystem: "latn" });
    for (let power = 3; power < 15; power++)
      for (const digits of [1, 1.5, 2, 5]) {
        const parts = format.formatToParts(digits * 10 ** power);
        const partsOf = (wanted: string): string[] =>
          parts.flatMap(({ type, value }) => (type === wanted ? value : []));
        const [word, whole] = [
          plainSpelling(partsOf("compact").join(" ")).replace(/\.$/, ""),
          partsOf("integer").join(""),
        ];
        const meaning = power - whole.length + 1;
        // A small letter by itself may as well be a ton or a metre.
        const isDoubtful = /^[a-jl-z]$/.test(word) || (found.has(word) && found.get(word) !== meaning);
        if (whole && word) found.set(word, isDoubtful ? NaN : meaning);
      }
  }
  return { found, pattern: new RegExp(`^ ?(${anyOf(found.keys())})(?![A-Z])`) };
});

function hanScale(plain: string, after: string): Scale | undefined {
  const powerOf = (unit: string): number => Array.from(unit).reduce((sum, sign) => sum + (HAN.get(sign) ?? 0), 0);
  const [unit] = HAN_UNIT.exec(after) ?? [];
  if (!unit) return undefined;
  const scale = { power: powerOf(unit), length: unit.length, rest: 0 };
  for (let last = scale.power; !plain.includes(".");) {
    const [taken, zero, digits = ""] =
      /^(?:(零)| (?=\d+[천만억]))?(\d,\d{3}|\d{1,4})(?![\d-])/.exec(after.slice(scale.length)) ?? [];
    if (!taken) break;
    const [smaller = ""] = HAN_UNIT.exec(after.slice(scale.length + taken.length)) ?? [];
    // 3万2 is 32,000.
    const power = smaller ? powerOf(smaller) : digits.length === 1 && !zero ? last - 1 : 0;
    if (power >= last) break;
    scale.rest += Number(digits.replace(",", "")) * 10 ** power;
    scale.length += taken.length + smaller.length;
    last = power;
  }
  return scale;
}

/** A larger word after a word multiplies it: 2 lakh crore, 5 hundred thousand. */
function wordScale(after: string, least = 0): Scale | undefined {
  const [text = "", word = ""] = WORD.exec(after) ?? [];
  const power = WORDS.get(word.toLowerCase()) ?? 0;
  if (power <= least) return undefined;
  const next = wordScale(after.slice(text.length), power) ?? NONE;
  return { power: power + next.power, length: text.length + next.length };
}

/** What traders write after money: $4MM, ₹1.2 Cr. */
const TRADE_WORDS = powers({ 5: "L lac lacs Lac Lacs", 6: "MM mm", 7: "Cr cr" });
const COUNTED = /^(?: (?:views|followers|subscribers|users|people|likes|downloads)| ?(?:播放|阅读|粉丝|点赞|[人次]))/;

function letterScale(plain: string, before: string, after: string): Scale | undefined {
  const [taken = "", space, word = ""] = /^( ?)([A-Za-z]{1,4})(?![A-Za-zà-ž²³\d]|\/s)/.exec(after) ?? [];
  const isMoney = (): boolean => hasCurrency(before, after.slice(taken.length));
  const traded = TRADE_WORDS.get(word);
  if (traded && (traded === 6 ? !space && isMoney() : /(?:₹|Rs\.?|INR) ?$/.test(before)))
    return { power: traded, length: taken.length };
  if (!/^[kKwWmMbBT]$/.test(word)) return NONE;
  const scale = { power: { k: 3, w: 4, m: 6, b: 9, t: 12 }[word.toLowerCase()] ?? 0, length: taken.length };
  // 12 m are metres, 512 B bytes, 300 K a temperature, 60W a lamp and 2T a disk.
  if (COUNTED.test(after.slice(taken.length))) return scale;
  if ("mbT".includes(word) && isMoney()) return space && word === "m" ? undefined : scale;
  if (word === "b") return plain.includes(".") ? scale : NONE;
  if ("mTW".includes(word)) return NONE;
  return !space || "kM".includes(word) || (word !== "w" && (isMoney() || plain.includes("."))) ? scale : NONE;
}

/** Undefined for a word whose meaning depends on a language that is not known. */
export function readScale(plain: string, before: string, after: string, tag = ""): Scale | undefined {
  // The unit of 3-5万 serves both ends.
  const [range, end = ""] = /^ ?[-~至到] ?(\d+(?:\.\d+)?)(?= ?\p{L})/u.exec(after) ?? [];
  if (range && Number(plain) < Number(end))
    return { power: readScale(end, before, after.slice(range.length), tag)?.power ?? 0, length: 0 };
  if (!/^ ?\p{L}/u.test(after)) return NONE;
  // On the mainland a lone 兆 is a megabyte.
  const han = /^ ?兆$/.test(after) && !/^(?:ja|zh-(?:tw|hk|hant))/i.test(tag) ? undefined : hanScale(plain, after);
  if (han) return han;
  const language = /^(?:en(?!-IN)|zh|ja|ko|$)/i.test(tag) ? "" : knownLanguage(tag);
  const own = language ? wordsOf(language) : undefined;
  const [ownText, ownWord = ""] = own?.pattern.exec(after) ?? [];
  const ownPower = own?.found.get(ownWord) ?? NaN;
  if (ownText && ownPower) {
    const next = wordScale(after.slice(ownText.length), ownPower) ?? NONE;
    return { power: ownPower + next.power, length: ownText.length + next.length };
  }
  // The British write 150m for millions and for metres.
  const isBritish = /^en-GB/i.test(tag) && /^m$/.test(after) && !hasCurrency(before, "");
  if (ownText || isBritish) return undefined;
  return wordScale(after) ?? (DOUBTFUL.test(after) ? undefined : letterScale(plain, before, after));
}

/** The decimal mark of a language. */
export const markOfLanguage = memoize((tag): "." | "," | undefined => {
  const language = knownLanguage(tag);
  // Spanish has both, by country.
  if (!language || language === "es") return undefined;
  return new Intl.NumberFormat(language, { numberingSystem: "latn" }).format(0.5).includes(",") ? "," : ".";
});
