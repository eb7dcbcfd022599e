import { Report } from "./diagnostic.ts";
import type { RuleHost } from "./host.ts";

export const MAX_RULE_BYTES = 5 * 1024 * 1024;
const FILE_START = { offset: 0, length: 1 };
/** How Office files, old and new, and RTF begin. */
const DOCUMENT = /^(?:504b0304|d0cf11e0|7b5c7274)/;

/** Decodes a rule file and opens the report on it. Line ends become LF, as XML 1.0 §2.11 requires. */
export function openSource(file: string, content: Uint8Array | string, decode: RuleHost["decode"]): Report {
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
  return new Report(
    file,
    (typeof content === "string" ? content.replace(/^\ufeff/, "") : decode(bytes)).replace(/\r\n?/g, "\n"),
  );
}
