import { isUtf8 } from "node:buffer";
import iconv from "iconv-lite";
import { Report } from "./diagnostic.ts";

export const MAX_RULE_BYTES = 5 * 1024 * 1024;
const FILE_START = { offset: 0, length: 1 };

/** Decodes a rule file and opens the report on it. Line ends become LF, as XML 1.0 §2.11 requires. */
export function openSource(file: string, content: Uint8Array | string): Report {
  const bytes = Buffer.from(content);
  if (bytes.length > MAX_RULE_BYTES) {
    const report = new Report(file, "");
    report.error(
      FILE_START,
      "too-large",
      "the rule file is over 5 MB",
      "move long lists into a CSV file that a filter reads",
    );
    return report;
  }
  const declared = typeof content === "string" ? "utf-8" : (encodingByMark(bytes) ?? declaredEncoding(bytes));
  const known = canonicalName(declared ?? "utf-8");
  const guessed = known === "utf-8" && !isUtf8(bytes);
  // Editors save as UTF-8 without touching the declaration, and text in another charset is hardly ever valid UTF-8.
  const resaved = known !== "utf-8" && !encodingByMark(bytes) && isUtf8(bytes) && !isValidIn(bytes, known);
  const encoding = guessed ? "gb18030" : resaved ? "utf-8" : (known ?? "utf-8");
  const report = new Report(file, iconv.decode(bytes, encoding).replace(/\r\n?/g, "\n"));
  if (!known)
    report.error(
      FILE_START,
      "encoding",
      `unknown encoding "${declared}"`,
      'save the file as UTF-8, with encoding="UTF-8"',
    );
  else if (guessed || resaved) {
    const message = `the file is not valid ${known}, so it was read as ${encoding.toUpperCase()}`;
    report.warn(
      FILE_START,
      "encoding",
      message,
      `begin it with <?xml version="1.0" encoding="${encoding.toUpperCase()}"?>`,
    );
  }
  return report;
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

function isValidIn(bytes: Buffer, encoding: string | undefined): boolean {
  return !iconv.decode(bytes, encoding ?? "utf-8").includes("\ufffd");
}
