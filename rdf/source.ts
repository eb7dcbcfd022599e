import { isUtf8 } from "node:buffer";
import iconv from "iconv-lite";
import { Report } from "./diagnostic.ts";

export const MAX_RULE_BYTES = 5 * 1024 * 1024;
const FILE_START = { offset: 0, length: 1 };
/** How Office files, old and new, and RTF begin. */
const DOCUMENT = /^(?:504b0304|d0cf11e0|7b5c7274)/;

/** Decodes a rule file and opens the report on it. Line ends become LF, as XML 1.0 §2.11 requires. */
export function openSource(file: string, content: Uint8Array | string): Report {
  const bytes = Buffer.from(content);
  const refuse = (code: string, message: string, hint: string): Report => {
    const report = new Report(file, "");
    report.error(FILE_START, code, message, hint);
    return report;
  };
  if (bytes.length > MAX_RULE_BYTES)
    return refuse("too-large", "the rule file is over 5 MB", "move long lists into a CSV file that a filter reads");
  if (DOCUMENT.test(bytes.toString("hex", 0, 4)))
    return refuse("encoding", "this is a word processor's or a spreadsheet's file", "save the rule as plain text");

  const { label, expected, encoding } = encodingOf(bytes, typeof content === "string" ? "utf-8" : undefined);
  const report = new Report(file, iconv.decode(bytes, encoding).replace(/\r\n?/g, "\n"));
  if (!expected)
    report.error(
      FILE_START,
      "encoding",
      `unknown encoding "${label}"`,
      'save the file as UTF-8, with encoding="UTF-8"',
    );
  else if (encoding !== expected) {
    const name = encoding.toUpperCase();
    const hint = `begin it with <?xml version="1.0" encoding="${name}"?>`;
    report.warn(FILE_START, "encoding", `the file is not valid ${expected}, so it was read as ${name}`, hint);
  }
  return report;
}

interface Encoding {
  /** As the file gives it. */
  label: string;
  /** What that means, unless it is unknown. */
  expected: string | undefined;
  /** What the file is read as. */
  encoding: string;
}

export function encodingOf(bytes: Buffer, certain = encodingByMark(bytes)): Encoding {
  const label = certain ?? declaredEncoding(bytes) ?? "utf-8";
  const expected = canonicalName(label);
  if (expected === "utf-8") return { label, expected, encoding: isUtf8(bytes) ? expected : "gb18030" };
  // Editors save as UTF-8 without touching the declaration, and text in another charset is hardly ever valid UTF-8.
  const isResaved = !certain && isUtf8(bytes) && iconv.decode(bytes, expected ?? "utf-8").includes("\ufffd");
  return { label, expected, encoding: isResaved ? "utf-8" : (expected ?? "utf-8") };
}

function encodingByMark(bytes: Buffer): string | undefined {
  const head = bytes.toString("hex", 0, 3);
  if (head === "efbbbf") return "utf-8";
  if (head.startsWith("fffe") || head.startsWith("3c00")) return "utf-16le";
  if (head.startsWith("feff") || head.startsWith("003c")) return "utf-16be";
  return undefined;
}

function declaredEncoding(bytes: Buffer): string | undefined {
  const label = /^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)/i.exec(bytes.toString("latin1", 0, 200))?.[1];
  // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
  return label && /^utf-?16/i.test(label) ? "utf-8" : label;
}

function canonicalName(label: string): string | undefined {
  try {
    const { encoding } = new TextDecoder(label);
    return encoding === "gbk" ? "gb18030" : iconv.encodingExists(encoding) ? encoding : undefined;
  } catch {
    return undefined;
  }
}
