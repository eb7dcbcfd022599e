import { isAscii, isUtf8 } from "node:buffer";
import { fits, foreignSample, guessAlphabet, guessByLanguage, guessMultibyte, isMultibyte } from "./charset-guess.ts";
import { asBuffer, charsetNamed, decodeBytes } from "./codecs.ts";

export { asBuffer, charsetNamed, decodeBytes, encodeText } from "./codecs.ts";

const META_WINDOW_BYTES = 64 * 1024;
/** What ISO-8859-1 means on the web. Servers say it by default, and any bytes fit it. */
const LATIN = "windows-1252";

/** The text of a page or of a file that a person saved, whatever its charset. */
export function decodeText(bytes: Uint8Array, contentType?: string, override?: string): string {
  return decodeBytes(bytes, detectCharset(bytes, contentType, override));
}

/**
 * The rule's charset, else the BOM's, the header's, the markup's, else UTF-8 if valid, else detected. A label that the
 * bytes plainly contradict is passed over, since old sites often send the wrong one.
 */
export function detectCharset(page: Uint8Array, contentType = "", override?: string): string {
  const bytes = asBuffer(page);
  const certain = (override && charsetNamed(override)) ?? charsetByMark(bytes);
  if (certain) return certain;
  const fromHeader = charsetNamed(/charset\s*=\s*["']?([\w.:-]+)/i.exec(contentType)?.[1] ?? "");
  const validUtf8 = isUtf8(bytes);
  if (fromHeader === "utf-8" && validUtf8) return fromHeader;
  if (fromHeader?.startsWith("utf-16") && (bytes.includes(0) || !(validUtf8 || bytes[0] === 0x3c))) return fromHeader;
  const labels = [fromHeader, charsetInMarkup(bytes)].filter(
    (label): label is string => label !== undefined && !label.startsWith("utf-16"),
  );
  if (isAscii(bytes)) return labels[0] ?? "utf-8";
  if (validUtf8) return isUtf8ByChance(bytes, labels) ? (labels[0] ?? "utf-8") : "utf-8";
  const sample = foreignSample(bytes);
  const fitting = labels.filter((label) => fits(sample, label));
  return fitting.find((label) => label !== LATIN) ?? guess(bytes, sample, labels, fitting[0]);
}

/** A few Chinese, Japanese or Korean characters can be valid UTF-8 by chance; many cannot. */
function isUtf8ByChance(bytes: Buffer, labels: string[]): boolean {
  const [label] = labels;
  if (label === undefined || !isMultibyte(label) || labels.includes("utf-8")) return false;
  const sample = foreignSample(bytes);
  return /^[\0-\u07ff]{0,40}$/.test(sample.toString()) && fits(sample, label);
}

function guess(bytes: Buffer, sample: Buffer, labels: string[], latinLabel: string | undefined): string {
  if (fits(sample, "utf-8")) return "utf-8";
  const multibyte = guessMultibyte(sample);
  if (latinLabel) {
    // Latin text has no long runs of such bytes, and a short one is too little to overrule a label.
    const run = (length: number): boolean => new RegExp(`[\\x80-\\xff]{${length}}`).test(sample.toString("latin1"));
    return (run(4) && multibyte) || (run(5) && guessAlphabet(sample)) || latinLabel;
  }
  const damaged = labels.find((label) => label !== "utf-8");
  const guessed = multibyte ?? damaged ?? guessAlphabet(sample);
  if (guessed) return guessed;
  // Rare characters, such as those of names, are all that is left of the Chinese ones.
  const isChinese = fits(sample, "gbk") && /\p{sc=Han}{2}/u.test(decodeBytes(sample, "gbk"));
  return guessByLanguage(bytes) ?? (isChinese ? "gbk" : LATIN);
}

function charsetByMark(bytes: Buffer): string | undefined {
  const [a, b, c, d] = bytes;
  if (a === 0xef && b === 0xbb && c === 0xbf) return "utf-8";
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && c && d === 0)) return "utf-16le";
  if ((a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d)) return "utf-16be";
  return a === 0x84 && b === 0x31 && c === 0x95 && d === 0x33 ? "gb18030" : undefined;
}

/** Looks further than the standard's 1,024 bytes, since long comments and scripts often come first. */
function charsetInMarkup(bytes: Buffer): string | undefined {
  const head = bytes.toString("latin1", 0, META_WINDOW_BYTES);
  const declarations =
    /<!--[^]*?(?:-->|$)|<script\b[^]*?(?:<\/script|$)|<meta\s[^<>]*?charset\s*=["'\s]*([\w.:-]+)|^\s*<\?xml[^<>]*encoding\s*=\s*["']([\w.:-]+)/gi;
  for (const [, meta, xml] of head.matchAll(declarations)) {
    const charset = charsetNamed(meta ?? xml ?? "");
    if (charset) return charset;
  }
  return undefined;
}
