// doc, ppt and xls: streams in a compound file (MS-CFB).
import { PageError } from "../../engine/errors.ts";
import { type Contents, encrypted } from "./contents.ts";
import { convertWithLibreOffice } from "./libreoffice.ts";
import { readOfficeXml } from "./office-xml.ts";

const STREAMS = {
  EncryptedPackage: "encrypted",
  WordDocument: "doc",
  "PowerPoint Document": "ppt",
  Workbook: "xls",
  Book: "xls",
} as const;
const DIRECTORY_ENTRY_BYTES = 128;

export async function readOfficeBinary(bytes: Buffer): Promise<Contents> {
  const kind = kindOf(bytes);
  if (!kind) throw new PageError("unknown-format", "it is no Word, PowerPoint or Excel file, or it is cut short");
  if (kind === "encrypted" || (kind === "doc" && isEncryptedWord(bytes))) throw encrypted();
  if (kind !== "doc") return { ...(await readOfficeXml(await convertWithLibreOffice(bytes, kind, `${kind}x`))), kind };
  const { default: WordExtractor } = await import("word-extractor");
  const word = await new WordExtractor().extract(bytes);
  return {
    kind,
    text: [
      word.getBody(),
      word.getTextboxes({ includeHeadersAndFooters: false }),
      word.getFootnotes(),
      word.getEndnotes(),
    ].join("\n"),
  };
}

/** By the first telling name in the directory: embedded objects have such streams too, but are listed later. */
function kindOf(bytes: Buffer): (typeof STREAMS)[keyof typeof STREAMS] | undefined {
  for (let at = 512; at + DIRECTORY_ENTRY_BYTES <= bytes.length; at += DIRECTORY_ENTRY_BYTES) {
    const isStream = bytes[at + 66] === 2;
    const name = isStream ? bytes.toString("utf16le", at, at + Math.min(64, bytes.readUInt16LE(at + 64)) - 2) : "";
    if (Object.hasOwn(STREAMS, name)) return STREAMS[name as keyof typeof STREAMS];
  }
  return undefined;
}

/** The main stream starts on a sector with the number 0xA5EC, and has the flag fEncrypted (MS-DOC §2.5.2). */
function isEncryptedWord(bytes: Buffer): boolean {
  for (let at = 512; at + 12 <= bytes.length; at += 64) {
    if (bytes.readUInt16LE(at) === 0xa5ec && bytes.readUInt16LE(at + 2) < 0x200)
      return (bytes.readUInt16LE(at + 10) & 0x100) !== 0;
  }
  return false;
}
