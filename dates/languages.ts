import { cached } from "./cache.ts";

/** The languages that are tried on a text in each script, whatever language its page declares. */
const BY_SCRIPT: [RegExp, string][] = [
  [/[a-zà-ž]{2}/i, "en de fr es pt it nl pl tr id vi cs sk hu ro sv da nb fi hr sl lt lv et ca ms fil sr-Latn af sw"],
  [/[Ѐ-ӿ]/, "ru uk bg sr be mk kk"],
  [/[Ͱ-Ͽ]/, "el"],
  [/[ء-ۓ]/, "ar ar-SY ar-DZ ar-MA fa ur"],
  [/[א-ת]/, "he"],
  [/[ऀ-ॿ]/, "hi mr"],
  [/[ঀ-৿]/, "bn"],
  [/[ஂ-௿]/, "ta"],
  [/[ก-๛]/, "th"],
  [/[가-힣]/, "ko"],
  [/[぀-鿿]/, "zh zh-TW zh-HK ja"],
];

export function languagesOfScript(text: string): string[] {
  return BY_SCRIPT.flatMap(([letters, languages]) => (letters.test(text) ? languages.split(" ") : []));
}

/** A language tag as `Intl` knows it, or empty. */
export const knownLanguage = cached((tag): string => {
  try {
    return (
      Intl.DateTimeFormat.supportedLocalesOf(
        tag
          .trim()
          .replaceAll("_", "-")
          .replace(/-[ux]-.*/i, ""),
      )[0] ?? ""
    );
  } catch {
    return "";
  }
});
