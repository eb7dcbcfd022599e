import { toSimplified } from "../../search/text/packages.ts";

// Variants that OpenCC only settles inside phrases, and the full stop of vertical or half-width text.
const VARIANTS: Record<string, string> = { 著: "着", 裡: "里", 佈: "布", 綫: "线", "｡": "。" };
const foldedUnits = new Uint16Array(0x10000);

function foldUnit(unit: number): number {
  const character = String.fromCharCode(unit);
  const plain = character.normalize("NFKC").toUpperCase();
  const folded = VARIANTS[character] ?? (/\p{sc=Han}/u.test(plain) ? toSimplified(plain) : plain);
  return (foldedUnits[unit] = folded.length === 1 ? folded.charCodeAt(0) : unit);
}

/** Simplified, half-width and upper case. The length never changes, so an offset in the result holds in the original. */
export function fold(text: string): string {
  let folded = "";
  for (let start = 0; start < text.length; start += 4096) {
    const units: number[] = [];
    for (let at = start, end = Math.min(text.length, start + 4096); at < end; at++) {
      const unit = text.charCodeAt(at);
      units.push(foldedUnits[unit] || foldUnit(unit));
    }
    folded += String.fromCharCode(...units);
  }
  return folded;
}
