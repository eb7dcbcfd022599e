import type Turndown from "turndown";
import { lazyPackage, once } from "../../engine/lazy.ts";

const turndown = lazyPackage<typeof Turndown>("turndown");

function codeBlock(node: unknown): string {
  const { textContent, outerHTML } = node as { textContent: string; outerHTML: string };
  const language = /\blang(?:uage)?-([\w+#-]+)/.exec(outerHTML.slice(0, 200))?.[1] ?? "";
  const code = textContent.replace(/^\n+/, "").trimEnd();
  const fence = code.includes("```") ? "````" : "```";
  return `\n\n${fence}${language}\n${code}\n${fence}\n\n`;
}

function cell(content: string): string {
  return ` ${content.trim().replace(/\s+/g, " ").replaceAll("|", "\\|")} |`;
}

/** Markdown has no table without a heading, so the first row is one. */
function table(content: string): string {
  const underlined = (row: string): string => `${row}\n|${" --- |".repeat(row.split(/(?<!\\)\|/).length - 2)}`;
  return `\n\n${content.trim().replace(/^\|.*\|$/m, underlined)}\n\n`;
}

const writer = once(() =>
  new (turndown())({ headingStyle: "atx", codeBlockStyle: "fenced", bulletListMarker: "-" })
    .addRule("pre", { filter: "pre", replacement: (_, node) => codeBlock(node) })
    .addRule("cell", { filter: ["td", "th"], replacement: cell })
    .addRule("row", { filter: "tr", replacement: (content) => `|${content}\n` })
    .addRule("section", { filter: ["thead", "tbody", "tfoot"], replacement: (content) => content })
    .addRule("table", { filter: "table", replacement: table }),
);

export function toMarkdown(html: string): string {
  // Turndown's time is quadratic in a run of white space, and none this long is layout.
  return writer().turndown(html.replace(/((?:\s|&nbsp;){200})(?:\s|&nbsp;)+/g, "$1"));
}
