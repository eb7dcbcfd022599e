import { Comment, type Element, type ParentNode } from "domhandler";
import { html, Token } from "parse5";
import { adapter } from "parse5-htmlparser2-tree-adapter";
import { isElement, SourceElement, USUAL_DEPTH } from "./nodes.ts";
import { decodeEntities, normalizeLineEnds, type Scanner } from "./scanner.ts";
import {
  BETWEEN_CELLS,
  FORMATTING,
  IN_HEAD,
  IN_LINK,
  IN_TABLE,
  MAX_FORMATTING,
  surroundingsIn,
  TIDY_TAGS,
  UNTIDY,
} from "./tidy-tags.ts";
import { type TreeBuilder, UnparsedAttributes } from "./tree-builder.ts";
import type { Wanted } from "./wanted.ts";

/** parse5 does not export the numbers of its insertion modes. */
const [HEAD_MODE, BODY_MODE, CELL_MODE] = [3, 6, 14];
const MODE_IN = new Map(
  Object.entries({ table: 8, colgroup: 11, thead: 12, tbody: 12, tfoot: 12, tr: 13, td: CELL_MODE, th: CELL_MODE }),
);

/** An open element that parse5 has not heard of. */
interface OpenTag {
  name: string;
  id: html.TAG_ID;
  start: number;
  attributesStart: number;
  end: number;
  parent: OpenTag | undefined;
  depth: number;
  /** Those of its content. */
  surroundings: number;
  /** Its content is built. */
  isKept: boolean;
  element: SourceElement | undefined;
}

/**
 * Builds tidy markup, in which every end tag closes the last element opened, without parse5's tree construction. Such
 * markup leaves no trace in parse5's state, so parse5 is told only of the elements that are still open when something
 * untidy comes. With `wanted`, only those elements are built, with their content and their ancestors.
 */
export class TidyBuilder {
  #top: OpenTag | undefined;
  #lastTagEnd = 0;
  readonly #kept = new Map<ParentNode, boolean>();

  constructor(
    private readonly builder: TreeBuilder,
    private readonly scanner: Scanner,
    private readonly wanted?: Wanted,
  ) {}

  /** Deals with the scanner's token. Gives false if parse5 must have it, after `handOver`. */
  take(): boolean {
    const { kind } = this.scanner;
    if (kind === "text") return this.#text();
    if (kind === "start") return this.#startTag();
    return kind === "end" ? this.#endTag() : kind === "comment" && this.#comment();
  }

  #startTag(): boolean {
    const { scanner, wanted } = this;
    const { name, id, start, innerStart: attributesStart, end } = scanner;
    const tidy = TIDY_TAGS[id];
    if (!tidy) return false;
    let parent = this.#top ?? this.#findBase();
    // Deeper markup is left to parse5, which has the limits.
    if (parent.surroundings & tidy.conflicts || parent.depth > USUAL_DEPTH) return false;
    if (tidy.needs && !(parent.surroundings & tidy.needs)) return false;
    if (id === html.TAG_ID.TR && parent.surroundings & IN_TABLE) parent = this.#implyBody(parent);
    let surroundings = surroundingsIn(id, parent.surroundings);
    if (tidy.isFormatting) surroundings = (surroundings + FORMATTING) | (id === html.TAG_ID.A ? IN_LINK : 0);
    const { isKept, depth } = parent;
    const element = undefined;
    const tag: OpenTag = {
      name,
      id,
      start,
      attributesStart,
      end,
      parent,
      depth: depth + 1,
      surroundings,
      isKept,
      element,
    };
    if (isKept) this.#elementOf(tag);
    else if (wanted?.mayMatch(scanner)) tag.isKept = wanted.matches(this.#elementOf(tag));
    this.#lastTagEnd = end;
    this.#top = tidy.content === "none" ? parent : tag;
    if (tidy.content === "raw text") {
      scanner.nextRawText();
      if (tag.isKept && scanner.end > end) adapter.insertText(this.#elementOf(tag), normalizeLineEnds(scanner.text));
    }
    return true;
  }

  /** The `<tbody>` that a browser puts around rows which stand directly in a table. */
  #implyBody(table: OpenTag): OpenTag {
    const [name, id, { start }] = ["tbody", html.TAG_ID.TBODY, this.scanner];
    const body: OpenTag = {
      name,
      id,
      start,
      attributesStart: start,
      end: start,
      parent: table,
      depth: table.depth + 1,
      surroundings: surroundingsIn(id, table.surroundings),
      isKept: table.isKept,
      element: undefined,
    };
    const element = this.#elementOf(body);
    body.isKept ||= this.wanted?.matches(element) === true;
    return body;
  }

  #endTag(): boolean {
    const { name, start, end } = this.scanner;
    let top = this.#top;
    if (name === "table" && top?.id === html.TAG_ID.TBODY) {
      if (top.element) top.element.innerEnd = top.element.outerEnd = start;
      top = top.parent;
    }
    if (!top?.parent || top.name !== name) return false;
    if (top.element) {
      top.element.innerEnd = start;
      top.element.outerEnd = end;
    }
    this.#top = top.parent;
    this.#lastTagEnd = end;
    return true;
  }

  #text(): boolean {
    const top = this.#top ?? this.#findBase();
    if (top.surroundings & UNTIDY || (top.surroundings & (IN_HEAD | BETWEEN_CELLS) && !this.scanner.isBlank))
      return false;
    if (!top.isKept) return true;
    let text = decodeEntities(normalizeLineEnds(this.scanner.text));
    if (top.id === html.TAG_ID.PRE && top.end === this.scanner.start && text.startsWith("\n")) text = text.slice(1);
    if (text) adapter.insertText(this.#elementOf(top), text);
    return true;
  }

  #comment(): boolean {
    const top = this.#top ?? this.#findBase();
    if (top.surroundings & UNTIDY) return false;
    if (top.isKept) adapter.appendChild(this.#elementOf(top), new Comment(normalizeLineEnds(this.scanner.inner)));
    return true;
  }

  /** Puts parse5 in the state that it would be in, had it read all the tokens so far. */
  handOver(): void {
    if (this.#top) this.#open(this.#top);
    this.builder.skipTo(this.#lastTagEnd);
    this.#top = undefined;
  }

  /** Only the end of the source can leave it so, and parse5 has no way to be told of it. */
  get isInRawText(): boolean {
    return this.#top !== undefined && TIDY_TAGS[this.#top.id]?.content === "raw text";
  }

  /** A second `<html>` or `<body>` tag adds its attributes to the first, whose content may be gone by then. */
  get hasSkippedTooMuch(): boolean {
    const outermost = this.builder.parser.openElements.items.slice(0, 2) as Element[];
    return outermost.some((element) => this.#kept.get(element) === false && this.wanted?.matches(element));
  }

  #open(tag: OpenTag): void {
    if (!tag.parent) return;
    this.#open(tag.parent);
    const { parser } = this.builder;
    const { openElements, activeFormattingElements } = parser;
    const element = this.#elementOf(tag);
    openElements.push(element, tag.id);
    const mode = MODE_IN.get(tag.name);
    if (mode) parser.insertionMode = mode;
    if (mode === CELL_MODE) activeFormattingElements.insertMarker();
    if (!TIDY_TAGS[tag.id]?.isFormatting) return;
    activeFormattingElements.pushElement(element, {
      type: Token.TokenType.START_TAG,
      tagName: tag.name,
      tagID: tag.id,
      selfClosing: false,
      ackSelfClosing: false,
      attrs: new UnparsedAttributes(element.unparsed) as unknown as Token.Attribute[],
      location: null,
    });
  }

  #elementOf(tag: OpenTag): SourceElement {
    if (tag.element) return tag.element;
    const element = (tag.element = new SourceElement(tag.name));
    element.namespace = html.NS.HTML;
    element.unparsed = this.scanner.slice(tag.attributesStart, tag.end - 1);
    element.outerStart = tag.start;
    element.innerStart = element.innerEnd = element.outerEnd = tag.end;
    adapter.appendChild(this.#elementOf(tag.parent as OpenTag), element);
    return element;
  }

  /** Stands for parse5's current element, until parse5 has another token. */
  #findBase(): OpenTag {
    const { current, stackTop: depth } = this.builder.parser.openElements;
    const element = current as SourceElement;
    const surroundings = this.#surroundings();
    const isKept = surroundings === UNTIDY || this.#isInWanted(element);
    const [name, id, parent] = ["", html.TAG_ID.UNKNOWN, undefined];
    return (this.#top = {
      name,
      id,
      start: 0,
      attributesStart: 0,
      end: 0,
      parent,
      depth,
      surroundings,
      isKept,
      element,
    });
  }

  #surroundings(): number {
    const { openElements, activeFormattingElements, skipNextNewLine } = this.builder.parser;
    const mode: number = this.builder.parser.insertionMode;
    if (skipNextNewLine || openElements.tmplCount > 0 || openElements.stackTop > USUAL_DEPTH) return UNTIDY;
    if (mode !== BODY_MODE && mode !== CELL_MODE) return mode === HEAD_MODE ? IN_HEAD : UNTIDY;
    let surroundings = 0;
    for (let at = 0; at <= openElements.stackTop; at++) {
      if ((openElements.items[at] as Element).namespace !== html.NS.HTML) return UNTIDY;
      surroundings = surroundingsIn(openElements.tagIDs[at] as html.TAG_ID, surroundings);
    }
    let formatting = 0;
    for (const entry of activeFormattingElements.entries) {
      if (!("element" in entry)) break;
      if (formatting++ === 0 && !openElements.contains(entry.element)) return UNTIDY;
      if (entry.element.name === "a") surroundings |= IN_LINK;
    }
    return (surroundings & ~BETWEEN_CELLS) + Math.min(formatting, MAX_FORMATTING) * FORMATTING;
  }

  #isInWanted(element: ParentNode): boolean {
    if (!this.wanted) return true;
    const unknown: ParentNode[] = [];
    let node: ParentNode | null = element;
    for (; node && !this.#kept.has(node); node = node.parent) unknown.push(node);
    let isKept = node !== null && this.#kept.get(node) === true;
    while ((node = unknown.pop() ?? null))
      this.#kept.set(node, (isKept ||= isElement(node) && this.wanted.matches(node)));
    return isKept;
  }
}
