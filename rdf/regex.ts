/** `.` matches line breaks. Unicode mode is used where the pattern allows it, since it refuses escapes such as `\-`. */
export function compileRegex(pattern: string, flags = ""): RegExp {
  const [, ignoreCase = "", source = ""] = /^(?:\(\?(i)\))?(.*)$/s.exec(pattern) ?? [];
  const needsUnicode = /\\[pP]\{|\\u\{|[\u{10000}-\u{10ffff}]/u.test(source);
  return new RegExp(source, `s${ignoreCase}${flags}${needsUnicode ? "u" : ""}`);
}
