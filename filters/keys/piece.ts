import serialize from "dom-serializer";
import type { AnyNode, Element, ParentNode } from "domhandler";
import { textContent } from "domutils";
import { decodeHTMLStrict } from "entities/decode";
import type { Json } from "../../engine/values.ts";
import { parseQuickly } from "../html/fast-path.ts";
import { baseOfRoot, declaredType, htmlOfXhtml, natureOf, type XmlBase } from "../html/feeds.ts";
import { isElement, isText, SourceElement, type Tree } from "../html/nodes.ts";
import { parseFragment, parseHtml, parseXml } from "../html/parse.ts";
import type { SourceText } from "../html/source-text.ts";
import { textOfMarkup, textOfNode } from "../html/text.ts";
import type { Wanted } from "../html/wanted.ts";
import { readJsonValues } from "./json-lines.ts";
import { readJson, textOfJson } from "./json.ts";

/** Where selectors start from. */
export interface Anchor {
  node: ParentNode;
  tree: Tree;
}

/** What a step works on and gives. Each form of it is made only when a step asks for it, and at most once. */
export abstract class Piece {
  #anchor: Anchor | undefined;
  #jsonValues: Json[] | undefined;

  /** `base` is what its links are relative to, if XML has said so. */
  constructor(readonly base?: XmlBase) {}

  /** What markers and regexes see. */
  abstract get source(): string;
  /** The value of type `text`. */
  abstract get text(): string;
  /** A part of the source, of the same nature as the whole. */
  abstract part(source: SourceText): Piece;

  /** The source, as bytes if nothing has needed it decoded yet. */
  get undecoded(): SourceText {
    return this.source;
  }

  /** An anchor that serves this CSS selector, though perhaps no other. */
  // eslint-disable-next-line @typescript-eslint/no-unused-vars -- only a pruned page tells selectors apart
  anchorFor(_selector: string): Anchor {
    return this.anchor;
  }

  get anchor(): Anchor {
    if (this.#anchor) return this.#anchor;
    const tree = this.parse();
    if (this.base) tree.xmlBase = this.base;
    return (this.#anchor = { node: tree.root, tree });
  }

  /** Undefined if it holds no JSON. */
  get json(): Json | undefined {
    return this.jsonValues[0];
  }

  /** JSON Lines has several. */
  get jsonValues(): Json[] {
    return (this.#jsonValues ??= this.readJson());
  }

  /** The source exactly as it stands. */
  get raw(): string {
    return this.source;
  }

  protected readJson(): Json[] {
    return readJsonValues(this.source);
  }

  protected parse(): Tree {
    return parseFragment(this.source);
  }
}

/** Text in which `<` and `&` mean nothing: an attribute, a JSON string, a constant. */
export class Plain extends Piece {
  constructor(
    readonly source: string,
    base?: XmlBase,
  ) {
    super(base);
  }

  get text(): string {
    return this.source.trim();
  }

  part(source: string): Piece {
    return new Plain(source, this.base);
  }
}

/** The characters of text nodes: entities are already decoded, and white space is still only layout. */
export class Prose extends Plain {
  override get text(): string {
    return this.source.replace(/\s+/g, " ").trim();
  }

  override part(source: string): Piece {
    return new Prose(source, this.base);
  }
}

export class Markup extends Piece {
  #text: SourceText;

  constructor(
    source: SourceText,
    readonly form: "page" | "fragment" | "xml" = "fragment",
    base?: XmlBase,
  ) {
    super(base);
    this.#text = source;
  }

  get source(): string {
    return (this.#text = this.#text.toString());
  }

  override get undecoded(): SourceText {
    return this.#text;
  }

  get text(): string {
    return textOfMarkup(this.source);
  }

  part(source: SourceText): Piece {
    return new Markup(source, this.form === "xml" ? "xml" : "fragment", this.base);
  }

  protected override parse(): Tree {
    return this.form === "xml"
      ? parseXml(this.source, this.base)
      : this.form === "page"
        ? parseHtml(this.source)
        : super.parse();
  }
}

/** A whole XML document, which begins at `start`. */
export class XmlPage extends Markup {
  constructor(
    source: string,
    private readonly start: number,
  ) {
    super(source, "xml", baseOfRoot(source.slice(start)));
  }

  protected override parse(): Tree {
    return parseXml(" ".repeat(this.start) + this.source.slice(this.start));
  }
}

/** An HTML page whose selectors are known beforehand, so that they can share a tree of only what they may pick. */
export class PrunedPage extends Markup {
  #pruned: Anchor | undefined;

  constructor(
    source: SourceText,
    private readonly wanted: Wanted,
  ) {
    super(source, "page");
  }

  override anchorFor(selector: string): Anchor {
    if (!this.wanted.selectors.has(selector)) return this.anchor;
    if (this.#pruned) return this.#pruned;
    const tree = parseQuickly(this.undecoded, undefined, this.wanted);
    return (this.#pruned = tree ? { node: tree.root, tree } : this.anchor);
  }
}

export class JsonPiece extends Piece {
  constructor(readonly value: Json) {
    super();
  }

  get source(): string {
    return textOfJson(this.value);
  }

  get text(): string {
    return this.source.trim();
  }

  /** A string may itself hold JSON. */
  protected override readJson(): Json[] {
    const inner = typeof this.value === "string" && /^\s*[[{]/.test(this.value) ? readJson(this.value) : undefined;
    return [inner ?? this.value];
  }

  part(source: string): Piece {
    return new Plain(source);
  }
}

const RAW_TEXT = new Set(["script", "style"]);

export function baseAt(node: ParentNode | null, tree: Tree): XmlBase | undefined {
  return (tree.isXml ? (node as SourceElement | null)?.xmlBase : undefined) ?? tree.xmlBase;
}

/** Text from a tree, which in a feed may be HTML. `holder` is the node that it stands in. */
export function pieceOfText(text: string, tree: Tree, holder: ParentNode | null): Piece {
  const base = baseAt(holder, tree);
  const nature = tree.isXml ? natureOf(text, holder && isElement(holder) ? holder : undefined) : "text";
  if (nature === "html") return new Markup(text, "fragment", base);
  return new Prose(nature === "entities" ? decodeHTMLStrict(text) : text, base);
}

export function holdsCode(node: AnyNode | null, tree: Tree): boolean {
  return !tree.isXml && node !== null && isElement(node) && RAW_TEXT.has(node.name);
}

export class NodePiece extends Piece {
  constructor(
    readonly node: ParentNode,
    readonly tree: Tree,
    /** Elements that `remove` has dropped. The tree is shared, so they stay in it. */
    readonly removed?: ReadonlySet<Element>,
  ) {
    super(baseAt(node, tree));
  }

  readonly isLeftOut = (node: AnyNode): boolean => this.removed?.has(node as Element) ?? false;

  override get anchor(): Anchor {
    return this;
  }

  /** What a script holds, or an XML element that has text or XHTML in it. */
  get content(): Piece | undefined {
    const { node, tree } = this;
    if (holdsCode(node, tree)) return new Plain(textContent(node.children));
    if (!tree.isXml) return undefined;
    if (!node.children.some(isElement)) return pieceOfText(textContent(node.children), tree, node);
    if (!isElement(node) || declaredType(node) !== "xhtml") return undefined;
    // Atom wraps XHTML in a <div> that is no part of it.
    const [only, other] = node.children.filter((child) => !isText(child) || child.data.trim());
    const inner = only && !other && isElement(only) && /(^|:)div$/.test(only.name) ? new NodePiece(only, tree) : this;
    return new Markup(htmlOfXhtml(inner.raw), "fragment", inner.base);
  }

  get source(): string {
    return this.content?.source ?? this.raw;
  }

  override get raw(): string {
    const { node, tree } = this;
    const hasPlace = node instanceof SourceElement && node.innerStart >= 0;
    if (!hasPlace && isElement(node)) return serialize(node.children, { encodeEntities: "utf8" });
    const whole = tree.undecoded ?? tree.source;
    let [source, from] = ["", hasPlace ? node.innerStart : 0];
    for (const element of (this.removed ?? []) as Iterable<SourceElement>) {
      if (element.outerStart < from) continue;
      source += whole.slice(from, element.outerStart);
      from = element.outerEnd;
    }
    return source + whole.slice(from, hasPlace ? node.innerEnd : undefined);
  }

  get text(): string {
    return this.content?.text ?? textOfNode(this.node, this.removed && this.isLeftOut);
  }

  /** JSON in an element such as `<pre>` or `<textarea>` is written with entities. */
  protected override readJson(): Json[] {
    const isEscaped = !this.content && /&\w+;|<\w/.test(this.raw);
    const values = isEscaped ? readJsonValues(textContent(this.node.children)) : [];
    return values.length > 0 ? values : super.readJson();
  }

  part(source: string): Piece {
    return this.content?.part(source) ?? new Markup(source, this.tree.isXml ? "xml" : "fragment", this.base);
  }
}
