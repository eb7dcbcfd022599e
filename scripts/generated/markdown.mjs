/** Plain text as Markdown: what looks like an element or a variable becomes code. */
export const literal = (text) =>
  text.replace(/`[^`]*`|(<[^<>]+>|\$\{[^}]*\})/g, (all, code) => (code ? `\`${code}\`` : all));

export const sentence = (text) => literal(text.charAt(0).toUpperCase() + text.slice(1)).replace(/[^.]$/, "$&.");

export function table(titles, rows) {
  if (rows.length === 0) return "";
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [titles, titles.map(() => "-"), ...rows].map(line).join("\n");
}

export const paragraphs = (...parts) => parts.filter(Boolean).join("\n\n");
