import type { AnyNode, Element, ParentNode } from "domhandler";
import { escapeAttribute, escapeText } from "entities/escape";
import type Turndown from "turndown";
import { lazyPackage, once } from "../../engine/lazy.ts";
import { cleanHtml } from "../html/clean.ts";
import { selectCss } from "../html/css.ts";
import { isHidden } from "../html/hidden.ts";
import { isElement, isText, walk } from "../html/nodes.ts";
import { gridOf, type GridRow } from "../html/table.ts";
import { BLOCKS, UNSEEN } from "../html/text.ts";

const turndown = lazyPackage<typeof Turndown>("turndown");

/** A longer cell is not repeated in the rows that it spans, or a small table could give a huge text. */
const LONGEST_REPEATED = 1000;
/** Tables that lie deeper in others than this are written as blocks, which needs no recursion. */
const DEEPEST_TABLE = 20;
const TABLE_PARTS = /<(\/?)(?:table|caption|thead|tbody|tfoot|tr|td|th)\b/g;

function codeBlock(node: unknown): string {
  const { textContent, className } = node as { textContent: string; className: string };
  const code = textContent.replace(/^\n+/, "").trimEnd();
  const fence = code.includes("```") ? "````" : "```";
  return `\n\n${fence}${className}\n${code}\n${fence}\n\n`;
}

function raised(content: string, node: unknown): string {
  const name = (node as { nodeName: string }).nodeName.toLowerCase();
  return content.trim() ? `<${name}>${content}</${name}>` : content;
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
    // Without their marks, 10² would be 102 and a struck-out price would stand beside the real one.
    .addRule("raised", { filter: ["sup", "sub"], replacement: raised })
    .addRule("struck", {
      filter: ["del", "s"],
      replacement: (content) => (/^.+$/.test(content) ? `~~${content}~~` : content),
    })
    .addRule("cell", { filter: ["td", "th"], replacement: cell })
    .addRule("row", { filter: "tr", replacement: (content) => `|${content}\n` })
    .addRule("section", { filter: ["thead", "tbody", "tfoot"], replacement: (content) => content })
    .addRule("table", { filter: "table", replacement: table }),
);

/** Rewrites markup into what Markdown can say: tables without spans or tables in them, and code as plain lines. */
class Simplifier {
  #depth = 0;
  #isInCell = false;

  constructor(
    private readonly resolve: (link: string) => string | null,
    private readonly isLeftOut: (node: AnyNode) => boolean,
  ) {}

  content(root: ParentNode): string {
    return cleanHtml(root, this.resolve, this.isLeftOut, (element) => this.element(element));
  }

  /** Undefined for an element that stays as it is. */
  element(element: Element): string | undefined {
    if (element.name === "pre") return this.#code(element);
    // The rows of a table can be the root, where a key selects them or has cut them out.
    if (!/^(table|thead|tbody)$/.test(element.name)) return undefined;
    if (this.#depth >= DEEPEST_TABLE)
      return cleanHtml(element, this.resolve, this.isLeftOut).replace(TABLE_PARTS, "<$1div");
    this.#depth++;
    const html = this.#table(element);
    this.#depth--;
    return html;
  }

  #table(element: Element): string {
    const grid = gridOf(element, this.isLeftOut).filter(({ cells }) => cells.some(Boolean));
    const blocks = (parts: Element[]): string => parts.map((part) => `<div>${this.content(part)}</div>`).join("");
    const caption = blocks(
      element.children.filter(isElement).filter((child) => child.name === "caption" && !this.isLeftOut(child)),
    );
    if (this.#isInCell || isLayout(element, grid))
      return caption + blocks([...new Set(grid.flatMap(({ cells }) => cells.filter((each) => each !== undefined)))]);
    this.#isInCell = true;
    const written = new Map<Element, string>();
    const contentOf = (each: Element | undefined, before: Element | undefined): string => {
      if (!each || each === before) return "";
      const html = written.get(each) ?? this.content(each);
      written.set(each, html.length > LONGEST_REPEATED ? "" : html);
      return html;
    };
    const rows = grid.map(
      ({ cells }) => `<tr>${cells.map((each, at) => `<td>${contentOf(each, cells[at - 1])}</td>`).join("")}</tr>`,
    );
    this.#isInCell = false;
    return `${caption}<table>${rows.join("")}</table>`;
  }

  #code(pre: Element): string {
    let code = "";
    const endLine = ({ name }: Element): void => {
      if (name !== "br" && BLOCKS.has(name) && code.at(-1) !== "\n") code += "\n";
    };
    walk(
      pre,
      (node) => {
        if (isText(node)) code += node.data;
        if (!isElement(node) || UNSEEN.has(node.name) || this.isLeftOut(node)) return false;
        if (node.name === "br") code += "\n";
        endLine(node);
        return true;
      },
      endLine,
    );
    if (this.#isInCell) return `<code>${escapeText(code)}</code>`;
    const classes = [pre, ...selectCss("code", pre, false, 1)].map(({ attribs }) => attribs.class).join(" ");
    const language = /\blang(?:uage)?-([\w+#-]+)/.exec(classes)?.[1] ?? "";
    return `<pre class="${escapeAttribute(language)}">${escapeText(code)}</pre>`;
  }
}

/** A table that only places things on the page: a frame around one cell, or one without headings that holds blocks. */
function isLayout(element: Element, grid: GridRow[]): boolean {
  const heads = grid[0]?.cells ?? [];
  if (/^(presentation|none)$/.test(element.attribs.role ?? "") || grid.length * heads.length <= 1) return true;
  const hasHeadings = heads.length > 1 && grid.length > 1 && heads.some((each) => each?.name === "th");
  return !hasHeadings && selectCss("table, pre", element, false, 1).length > 0;
}

/** What a reader sees of the markup inside a node. Of a table or a `<pre>`, that is the table or the code. */
export function toMarkdown(
  root: ParentNode,
  resolve: (link: string) => string | null,
  isLeftOut?: (node: AnyNode) => boolean,
): string {
  const simplifier = new Simplifier(resolve, (node) => isHidden(node) || (isLeftOut?.(node) ?? false));
  const html = (isElement(root) ? simplifier.element(root) : undefined) ?? simplifier.content(root);
  // Turndown's time is quadratic in a run of white space, and none this long is layout.
  return writer().turndown(html.replace(/((?:\s|&nbsp;){200})(?:\s|&nbsp;)+/g, "$1"));
}
