import type { Language } from "./translate.ts";

/** The first of these that is set decides, as POSIX has it. */
export function languageOfLocale({ LC_ALL, LC_MESSAGES, LANG }: Record<string, string | undefined>): Language {
  return /^zh(?![a-z])/i.test([LC_ALL, LC_MESSAGES, LANG].find(Boolean) ?? "") ? "zh" : "en";
}

/** Of our languages, the one that an Accept-Language header likes best (RFC 9110, section 12.5.4). */
export function languageAccepted(header = ""): Language {
  const [best] = Array.from(
    header.toLowerCase().matchAll(/(?:^|,) *(en|zh)(?:-[a-z\d-]+)? *(?:; *q=([\d.]+) *)?(?=,|$)/g),
    ([, language, weight = "1"]) => ({ language: language as Language, weight: Number(weight) }),
  )
    .filter(({ weight }) => weight > 0)
    .sort((a, b) => b.weight - a.weight);
  return best?.language ?? "en";
}
