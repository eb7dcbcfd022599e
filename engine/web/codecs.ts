// Between text and bytes, in a charset that is known.
import { isAscii, isUtf8, transcode } from "node:buffer";
import type * as Iconv from "iconv-lite";
import { lazyPackage, memoize } from "../lazy.ts";
import { release } from "../release.ts";

const iconv = lazyPackage<typeof Iconv>("iconv-lite");

const ALIASES: Record<string, string> = {
  utf8: "utf-8",
  cp936: "gbk",
  "euc-cn": "gbk",
  cp950: "big5",
  cp932: "sjis",
  cp949: "euc-kr",
};

/** The WHATWG name for a label. */
export const charsetNamed = memoize((label): string | undefined => {
  const name = label.trim().toLowerCase();
  if (name === "utf-8") return name;
  try {
    return new TextDecoder(ALIASES[name] ?? name).encoding;
  } catch {
    return /^gb/.test(name) ? "gbk" : undefined;
  }
});

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** Without the BOM. */
export function decodeBytes(page: Uint8Array, charset: string): string {
  const bytes = asBuffer(page);
  const text = charset !== "utf-8" ? decodeOther(bytes, charset) : isUtf8(bytes) ? decodeUtf8(bytes) : bytes.toString();
  return text.startsWith("\ufeff") ? text.slice(1) : text;
}

/** The bytes must be valid. */
export function decodeUtf8(bytes: Buffer): string {
  if (isAscii(bytes)) return bytes.toString("latin1");
  // Several times faster than V8's own UTF-8 decoder.
  const wide = transcode(bytes, "utf8", "utf16le");
  const text = wide.toString("utf16le");
  release(wide);
  return text;
}

/** GBK is read as GB18030, which adds four-byte characters. It is written without them, since its servers know none. */
function decodeOther(bytes: Buffer, name: string): string {
  const charset = name === "gbk" ? "gb18030" : name;
  return iconv().encodingExists(charset) ? iconv().decode(bytes, charset) : new TextDecoder(charset).decode(bytes);
}

/** As a browser encodes a query or a form: UTF-16 pages send UTF-8, and a missing character becomes `&#…;`. */
export function encodeText(text: string, label = "utf-8"): Buffer {
  const charset = charsetNamed(label) ?? "utf-8";
  if (charset.startsWith("utf-") || !iconv().encodingExists(charset)) return Buffer.from(text);
  const isMissing = memoize((character) => iconv().encode(character, charset)[0] === 0x3f);
  return iconv().encode(
    text.replace(/[^\0-\x7f]/gu, (character) => (isMissing(character) ? `&#${character.codePointAt(0)};` : character)),
    charset,
  );
}
