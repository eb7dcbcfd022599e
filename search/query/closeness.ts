import type { Fields } from "../document.ts";
import { fold } from "../text/fold.ts";
import { isUnspaced, tokensOfFolded } from "../text/tokens.ts";

/** About a sentence. */
const WINDOW_TOKENS = Number(process.env.W ?? 40);
const MAX_CHARACTERS = 10_000;

/**
 * For each document, the share of a query that its best passage and its title hold between them, from 0 to 1. Chinese
 * counts by single characters too, which credits an abbreviation or another word order. A character is worth more the
 * fewer of these documents have it.
 */
export function closeness(documents: Fields[], idfs: Map<string, number>): number[] {
  const worth = new Map(idfs);
  const characters = new Set([...idfs.keys()].filter(isUnspaced).flatMap((token) => [...token]));
  const unitsOf = (text = ""): string[][] =>
    tokensOfFolded(fold(text.slice(0, MAX_CHARACTERS))).map((token) => {
      const first = token.charAt(0);
      const units = idfs.has(token) ? [token] : [];
      return first !== token || units.length === 0 ? (characters.has(first) ? [...units, first] : units) : units;
    });
  const texts = documents.map(({ title, body, describe }) => ({ title: unitsOf(title), body: unitsOf(body ?? describe) }));
  const held = texts.map(({ title, body }) => new Set([...title, ...body].flat()));
  for (const character of characters) {
    const count = held.filter((units) => units.has(character)).length;
    if (!worth.has(character)) worth.set(character, Number(process.env.C ?? 1) * (Number(process.env.C0 ?? 1) + Math.log((texts.length + 1) / (count + 1))));
  }
  const total = [...worth.values()].reduce((sum, value) => sum + value, 0);
  return texts.map(({ title, body }) => {
    const counts = new Map<string, number>();
    let [sum, best] = [0, 0];
    const change = (units: string[], step: 1 | -1): void => {
      for (const unit of units) {
        const before = counts.get(unit) ?? 0;
        counts.set(unit, before + step);
        if (before === 0 || before + step === 0) sum += step * (worth.get(unit) ?? 0);
      }
      best = Math.max(best, sum);
    };
    change(title.flat(), 1);
    body.forEach((units, index) => {
      change(body[index - WINDOW_TOKENS] ?? [], -1);
      change(units, 1);
    });
    return best / total;
  });
}
