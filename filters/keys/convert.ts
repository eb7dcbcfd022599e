import { decodeHTMLAttribute } from "entities/decode";
import type Turndown from "turndown";
import { lazyPackage, once } from "../../engine/lazy.ts";
import type { Clock } from "../../engine/time.ts";
import type { Scalar } from "../../engine/values.ts";
import type { KeyPlan, Steps } from "../../rdf/plan.ts";
import { cleanHtml } from "../html/clean.ts";
import { parseFragment } from "../html/parse.ts";
import { AMBIGUOUS, toDate } from "./dates.ts";
import { hasOtherDecimalMark, toNumber } from "./numbers.ts";
import { JsonPiece, Markup, NodePiece, type Piece } from "./piece.ts";
import { globalRegex } from "./steps.ts";

/** What a key needs to know of the page that it reads. */
export interface Surroundings {
  clock: Clock;
  resolve: (link: string) => string | null;
  /** Says something about the key at hand. `topic` keeps one remark from being made for every row. */
  warn(topic: string, message: string): void;
}

const turndown = lazyPackage<typeof Turndown>("turndown");
const markdownWriter = once(() => {
  const writer = new (turndown())({ headingStyle: "atx", codeBlockStyle: "fenced", bulletListMarker: "-" });
  const textOf = (node: unknown): string => (node as { textContent: string }).textContent;
  writer.addRule("pre", {
    filter: "pre",
    replacement: (_, node) => `\n\n\`\`\`\n${textOf(node).replace(/^\n+|\s+$/g, "")}\n\`\`\`\n\n`,
  });
  writer.addRule("cell", {
    filter: ["td", "th"],
    replacement: (content) =>
      ` ${content
        .trim()
        .replace(/\s*\n\s*/g, " ")
        .replaceAll("|", "\\|")} |`,
  });
  writer.addRule("row", { filter: "tr", replacement: (content) => `|${content}\n` });
  writer.addRule("section", { filter: ["thead", "tbody", "tfoot"], replacement: (content) => content });
  return writer.addRule("table", {
    filter: "table",
    replacement: (content) =>
      `\n\n${content.trim().replace(/^\|.*$/m, (head) => `${head}\n|${" --- |".repeat(head.split(/(?<!\\)\|/).length - 2)}`)}\n\n`,
  });
});

function htmlOf(piece: Piece, resolve: Surroundings["resolve"]): string {
  if (piece instanceof NodePiece && !piece.tree.isXml) return cleanHtml(piece.node, resolve, piece.isLeftOut);
  return cleanHtml(parseFragment(piece.source.replace(/<!\[CDATA\[([^]*?)(?:\]\]>|$)/g, "$1")).root, resolve);
}

/** Between markers an address is usually an attribute's value, where `&copy=1` is no entity, or a script's string. */
function linkOf(piece: Piece): string {
  const isBare = piece instanceof Markup && !piece.source.includes("<");
  return isBare
    ? decodeHTMLAttribute(piece.source).replaceAll("\\/", "/").replaceAll("\\u0026", "&").trim()
    : piece.text;
}

function written(piece: Piece, type: KeyPlan["type"], { resolve }: Surroundings): string {
  if (type === "raw") return piece.raw;
  if (type === "html") return htmlOf(piece, resolve);
  if (type === "markdown") return markdownWriter().turndown(htmlOf(piece, resolve));
  return type === "url" || type === "file" ? linkOf(piece) : piece.text;
}

/** The last step: cleans what was found and converts it to the key's type. */
export function convert(
  piece: Piece,
  key: Pick<KeyPlan, "type" | "format" | "decimal">,
  replacements: Steps["replace"],
  around: Surroundings,
): Scalar {
  const { type, decimal } = key;
  if (type === "number" && piece instanceof JsonPiece && typeof piece.value === "number" && replacements.length === 0)
    return piece.value;
  let text = written(piece, type, around);
  for (const step of replacements) text = text.replace(globalRegex(step.regex), step.with);
  if (replacements.length > 0 && type !== "raw") text = text.trim();
  if (text === "") return null;
  if (type === "url" || type === "file") return around.resolve(text);
  const shown = (): string => JSON.stringify(text.slice(0, 40));
  if (type === "number") {
    if (!hasOtherDecimalMark(text, decimal)) return toNumber(text, decimal);
    around.warn(
      "decimal",
      `is null for ${shown()}, whose decimal mark is not "${decimal}"; set decimal="${decimal === "." ? "," : "."}"`,
    );
    return null;
  }
  if (type !== "date") return text;
  const date = toDate(text, around.clock, key.format);
  if (date === AMBIGUOUS)
    around.warn(
      "ambiguous",
      `is null for ${shown()}, since the order of day, month and year is ambiguous; set format, such as format="dd/MM/yyyy"`,
    );
  if (date === null && /\d/.test(text))
    around.warn(
      "date",
      `is null for ${shown()}, which is no date ${key.format ? `in the format ${key.format}` : "that it can read; set format"}`,
    );
  return date === AMBIGUOUS ? null : date;
}
