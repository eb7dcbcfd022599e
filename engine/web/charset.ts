import { isAscii, isUtf8, transcode } from "node:buffer";
import type * as Chardet from "chardet";
import type * as Iconv from "iconv-lite";
import { lazyPackage, memoize } from "../lazy.ts";

const iconv = lazyPackage<typeof Iconv>("iconv-lite");
const chardet = lazyPackage<typeof Chardet>("chardet");

const META_WINDOW_BYTES = 64 * 1024;
const SAMPLE_BYTES = 32 * 1024;
const ALIASES: Record<string, string> = {
  cp936: "gbk",
  "euc-cn": "gbk",
  cp950: "big5",
  cp932: "sjis",
  cp949: "euc-kr",
};
const MULTIBYTE = ["gb18030", "big5", "shift_jis", "euc-jp", "euc-kr"];

/** The WHATWG name for a label, where every GB label means GB18030: only that decoder keeps four-byte characters. */
export const charsetNamed = memoize((label): string | undefined => {
  const name = label.trim().toLowerCase();
  if (name === "utf-8") return name;
  try {
    const { encoding } = new TextDecoder(ALIASES[name] ?? name);
    return encoding === "gbk" ? "gb18030" : encoding;
  } catch {
    return /^gb/.test(name) ? "gb18030" : undefined;
  }
});

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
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
  if (fromHeader?.startsWith("utf-16") && bytes[0] !== 0x3c) return fromHeader;
  const validUtf8 = isUtf8(bytes);
  if (fromHeader === "utf-8" && validUtf8) return fromHeader;
  const labels = [fromHeader, charsetInMarkup(bytes)].filter(
    (label) => label !== undefined && !label.startsWith("utf-16"),
  ) as string[];
  if (isAscii(bytes)) return labels[0] ?? "utf-8";
  if (validUtf8) {
    // A few legacy characters can be valid UTF-8 by chance; many cannot.
    const [label] = labels;
    const byChance =
      label && MULTIBYTE.includes(label) && !labels.includes("utf-8") && !hasLongUtf8Run(bytes) && fits(bytes, label);
    return byChance ? label : "utf-8";
  }
  const fitting = labels.filter((label) => fits(bytes, label));
  // Servers say ISO-8859-1 by default, and any bytes fit it.
  const [label] = fitting[0] === "windows-1252" && fitting[1] ? fitting.slice(1) : fitting;
  if (label && label !== "windows-1252") return label;
  if (fits(bytes, "utf-8")) return "utf-8";
  const guess = guessCharset(bytes);
  return label && !MULTIBYTE.includes(guess) ? label : guess;
}

export function decodeBytes(page: Uint8Array, charset: string): string {
  const bytes = asBuffer(page);
  if (charset !== "utf-8")
    return iconv().encodingExists(charset) ? iconv().decode(bytes, charset) : new TextDecoder(charset).decode(bytes);
  if (isAscii(bytes)) return bytes.toString("latin1");
  // Several times faster than V8's own UTF-8 decoder.
  const text = isUtf8(bytes) ? transcode(bytes, "utf8", "utf16le").toString("utf16le") : bytes.toString("utf8");
  return text.startsWith("\ufeff") ? text.slice(1) : text;
}

/** The text of a page or of a file that a person saved, whatever its charset. */
export function decodeText(bytes: Uint8Array, contentType?: string, override?: string): string {
  return decodeBytes(bytes, detectCharset(bytes, contentType, override));
}

/** As a browser encodes a query or a form: UTF-16 pages send UTF-8, and a missing character becomes `&#…;`. */
export function encodeText(text: string, label = "utf-8"): Buffer {
  const charset = charsetNamed(label) ?? "utf-8";
  if (charset.startsWith("utf-") || !iconv().encodingExists(charset)) return Buffer.from(text);
  const isMissing = (character: string): boolean =>
    iconv().encode(character, charset).toString("latin1").startsWith("?");
  return iconv().encode(
    text.replace(/[^\0-\x7f]/gu, (character) => (isMissing(character) ? `&#${character.codePointAt(0)};` : character)),
    charset,
  );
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
    /<!--[^]*?(?:-->|$)|<script\b[^]*?(?:<\/script|$)|<meta\s[^<>]*?charset\s*=\s*["']?\s*([\w.:-]+)|^\s*<\?xml[^<>]*encoding\s*=\s*["']([\w.:-]+)/gi;
  for (const [, meta, xml] of head.matchAll(declarations)) {
    const charset = charsetNamed(meta ?? xml ?? "");
    if (charset) return charset;
  }
  return undefined;
}

/** The runs of bytes outside ASCII, each with the byte after it, which may be the second half of a character. */
function foreignSample(bytes: Buffer): Buffer {
  let sample = "";
  for (const [run] of bytes.toString("latin1").matchAll(/(?:[\x80-\xff][^]?)+/g)) {
    sample += `${run} `;
    if (sample.length > SAMPLE_BYTES) break;
  }
  return Buffer.from(sample, "latin1");
}

function hasLongUtf8Run(bytes: Buffer): boolean {
  return /[\u0800-\uffff]/.test(foreignSample(bytes).toString("utf8"));
}

/** A few broken characters are normal: sites cut summaries in the middle of one. */
function fits(bytes: Buffer, charset: string): boolean {
  const foreign = decodeBytes(foreignSample(bytes), charset).replace(/[\0-\x7f]+/g, "");
  const broken = foreign.length - foreign.replace(/[\ufffd\ue000-\uf8ff]/g, "").length;
  return broken <= foreign.length * (charset === "utf-8" ? 0.2 : 0.05);
}

const COMMON_CHARACTERS: Record<string, RegExp> = {
  gb18030:
    /[的一是不了在人有我他这个们中来上大为和国地到以说时要就出会可也你对生能而子那得于着下自之年过发后作里用道行所然家种事成方多经么去法学如都同现当没动面起看定天分还进好小部其些主样理心她本前开但因只从想实日月市新公司文通知告关页首，。、：]/g,
  big5: /[的一是不了在人有我他這個們中來上大為和國地到以說時要就出會可也你對生能而子那得於著下自之年過發後作裡用道行所然家種事成方多經麼去法學如都同現當沒動面起看定天分還進好小部其些主樣理心她本前開但因只從想實日月市新公司文通知告關頁首，。、：]/g,
  shift_jis: /[ぁ-んァ-ヶー、。]/g,
  "euc-jp": /[ぁ-んァ-ヶー、。]/g,
  "euc-kr": /[이다는을의에가한하고를은로지기서사도리자대시어수인일나있니스정국보아해전라습적제주부상]/g,
};

/** Statistical detectors need more text than a short page has, so the commonest characters of each language vote first. */
function guessCharset(bytes: Buffer): string {
  const sample = foreignSample(bytes);
  const highBytes = sample.toString("latin1").replace(/[^\x80-\xff]+/g, "").length;
  const candidates = MULTIBYTE.filter((charset) => fits(sample, charset)).map((charset) => ({
    charset,
    votes: decodeBytes(sample, charset).match(COMMON_CHARACTERS[charset] ?? "")?.length ?? 0,
  }));
  const [best] = candidates.toSorted((a, b) => b.votes - a.votes);
  const inRuns =
    sample
      .toString("latin1")
      .match(/[\x80-\xff]{2,}/g)
      ?.join("").length ?? 0;
  // In Latin scripts such bytes stand alone among ASCII letters.
  const isDense = inRuns > highBytes * 0.4;
  if (best && isDense && best.votes * 2 > highBytes * 0.08) return best.charset;
  const prose = Buffer.from(bytes.toString("latin1", 0, 1 << 20).replace(/<[^<>]*>/g, " "), "latin1");
  const matches = chardet().analyse(prose);
  const [single] = matches.filter(({ name }) => /^(windows|iso-8859|koi8)/i.test(name));
  const isSure = single !== undefined && single.confidence >= 20;
  if (best && isDense && !isSure) return best.charset;
  return (isSure ? charsetNamed(single.name) : undefined) ?? "windows-1252";
}
