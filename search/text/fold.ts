import { toSimplified } from "./packages.ts";

const LETTERS: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ", "™": " " };
/** Simplified Chinese has these too (著名, 乾隆), so words keep them. Only tokens merge them with 着 and 干. */
const KEPT = "著乾";
const UNSEEN = /[\u0300-\u036f]|\p{Default_Ignorable_Code_Point}/gu;
const HAN = /\p{Script=Han}/gu;

/** The one code unit that a code unit folds to, or 0 where that is not known or not one unit. */
const simple = new Uint16Array(0x10000);
const complex = new Map<number, string>();

function foldCharacter(code: number): string {
  const known = complex.get(code);
  if (known !== undefined) return known;
  const character = String.fromCodePoint(code);
  const bare = (LETTERS[character] ?? character).normalize("NFKD").toLowerCase().replace(UNSEEN, "").normalize("NFC");
  const folded = (LETTERS[bare] ?? bare).replace(HAN, (han) => (KEPT.includes(han) ? han : toSimplified(han)));
  if (folded.length === 1 && code > 0 && code <= 0xffff && (code < 0xd800 || code > 0xdfff))
    simple[code] = folded.charCodeAt(0);
  else if (complex.size < 100_000) complex.set(code, folded);
  return folded;
}

/**
 * Removes the differences of width, case, accents and traditional forms. It goes a character at a time, so that a word
 * folds alike in any context. `origins` receives the place in `text` of each code unit of the result, and of its end.
 */
export function fold(text: string, origins?: number[]): string {
  let bytes = Buffer.allocUnsafe(text.length * 2);
  let size = 0;
  for (let at = 0; at < text.length; at++) {
    const unit = simple[text.charCodeAt(at)] as number;
    if (unit !== 0) {
      bytes[size++] = unit;
      bytes[size++] = unit >> 8;
      origins?.push(at);
      continue;
    }
    const code = text.codePointAt(at) as number;
    const folded = foldCharacter(code);
    const needed = size + (folded.length + text.length - at - 1) * 2;
    if (needed > bytes.length) bytes = Buffer.concat([bytes], needed * 2);
    size += bytes.write(folded, size, "utf16le");
    for (let count = 0; count < folded.length; count++) origins?.push(at);
    if (code > 0xffff) at++;
  }
  origins?.push(text.length);
  return bytes.toString("utf16le", 0, size);
}

/** The form under which names and whole queries are compared. */
export function foldName(text: string): string {
  return fold(text).replace(/\s+/g, " ").trim();
}
