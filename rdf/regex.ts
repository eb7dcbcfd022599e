/**
 * `.` matches line breaks. A leading `(?i)` or `(?m)` and Python's `(?P<name>` are read as other languages read them.
 * Unicode mode is used only where the pattern needs it, since it refuses escapes such as `\-`.
 */
export function compileRegex(pattern: string, flags = ""): RegExp {
  const [inline = "", inlineFlags = ""] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  const source = pattern.slice(inline.length).replace(/\\[^]|\(\?P</g, (part) => (part === "(?P<" ? "(?<" : part));
  const needsUnicode = /\\[pP]\{|\\u\{|[\u{10000}-\u{10ffff}]/u.test(source);
  const allFlags = [...new Set(`s${inlineFlags}${flags}`)].join("");
  return needsUnicode ? new RegExp(withoutNeedlessEscapes(source), `${allFlags}u`) : new RegExp(source, allFlags);
}

/** A pattern for just this text. */
export function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

function withoutNeedlessEscapes(source: string): string {
  return source.replace(/\\([^])/gu, (escape, character: string) =>
    /[a-z\d]/i.test(character) ? escape : `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}
