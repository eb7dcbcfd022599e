/**
 * What a placeholder may hold, as the letter after its number in a translation says. Only a message is translated
 * in its turn, so users' and scraped text stays as it is. A known message is one that the catalogue must have: without
 * that, "every {0}" would match half of all English.
 */
const KINDS = { "": "text", m: "message", k: "known", n: "number", w: "word", l: "list" } as const;
export type Kind = (typeof KINDS)[keyof typeof KINDS];

export const PLACEHOLDER = /\{(\d)([mknwl]?)\}/g;

/** One entry of the catalogue, such as `no task "{0}"; {1}` with `没有任务“{0}”；{1m}`. */
export interface Template {
  /** The English around the placeholders: one more than there are of those. */
  literals: string[];
  kinds: Kind[];
  translation: string;
  /** How much of a text it explains. */
  letters: number;
}

export function templateOf(english: string, translation: string): Template {
  const literals = english.split(/\{\d\}/);
  const kinds = literals.slice(1).map((): Kind => "text");
  for (const [, index, letter] of translation.matchAll(PLACEHOLDER))
    kinds[Number(index)] = KINDS[letter as keyof typeof KINDS];
  return { literals, kinds, translation, letters: literals.join("").replace(/[^a-z]/gi, "").length };
}

export function mayHold(kind: Kind, value: string): boolean {
  if (kind === "number") return /^-?\d[\d,.]*$/.test(value);
  return kind !== "word" || /^\S+$/.test(value);
}
