import serialize from "dom-serializer";
import type { AnyNode, Element, ParentNode } from "domhandler";
import { textContent } from "domutils";
import type { Json } from "../../engine/values.ts";
import { parseQuickly } from "../html/fast-path.ts";
import { isElement, SourceElement, type Tree } from "../html/nodes.ts";
import { parseFragment, parseHtml, parseXml } from "../html/parse.ts";
import type { SourceText } from "../html/source-text.ts";
import { textOfMarkup, textOfNode } from "../html/text.ts";
import type { Wanted } from "../html/wanted.ts";
import { readJson, textOfJson } from "./json.ts";

/** Where selectors start from. */
export interface Anchor {
  node: ParentNode;
  tree: Tree;
}

/** What a step works on and gives. Each form of it is made only when a step asks for it, and at most once. */
export abstract class Piece {
  #anchor: Anchor | undefined;
  #json: { value: Json | undefined } | undefined;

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
    return (this.#anchor = { node: tree.root, tree });
  }

  /** Undefined if it holds no JSON. */
  get json(): Json | undefined {
    return (this.#json ??= { value: readJson(this.source) }).value;
  }

  /** The source exactly as it stands. */
  get raw(): string {
    return this.source;
  }

  protected parse(): Tree {
    return parseFragment(this.source);
  }
}

/** Text in which `<` and `&` mean nothing: an attribute, a JSON string, a constant. */
export class Plain extends Piece {
  constructor(readonly source: string) {
    super();
  }

  get text(): string {
    return this.source.trim();
  }

  part(source: string): Piece {
    return new Plain(source);
  }
}

/** The characters of text nodes: entities are already decoded, and white space is still only layout. */
class Prose extends Plain {
  override get text(): string {
    return this.source.replace(/\s+/g, " ").trim();
  }

  override part(source: string): Piece {
    return new Prose(source);
  }
}

export class Markup extends Piece {
  #text: SourceText;

  constructor(
    source: SourceText,
    readonly form: "page" | "fragment" | "xml" = "fragment",
  ) {
    super();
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
    return new Markup(source, this.form === "xml" ? "xml" : "fragment");
  }

  protected override parse(): Tree {
    return this.form === "xml" ? parseXml(this.source) : this.form === "page" ? parseHtml(this.source) : super.parse();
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
  override get json(): Json | undefined {
    return typeof this.value === "string" && /^\s*[[{]/.test(this.value) ? (super.json ?? this.value) : this.value;
  }

  part(source: string): Piece {
    return new Plain(source);
  }
}

const RAW_TEXT = new Set(["script", "style"]);
const HTML_ENTITY = /&(?!(?:lt|gt|amp);)(?:#\d+|#x[\da-f]+|[a-z]{2,8});/i;
const HTML_TAG = /<\/[a-z][a-z\d]*\s*>|<(br|img|p|hr)\b[^<>]*>/i;

/** In a feed, text is often HTML that was escaped or put in CDATA. Its tags or its entities give it away. */
export function pieceOfText(text: string, tree: Tree): Piece {
  return tree.isXml && (HTML_TAG.test(text) || HTML_ENTITY.test(text)) ? new Markup(text) : new Prose(text);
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
    super();
  }

  readonly isLeftOut = (node: AnyNode): boolean => this.removed?.has(node as Element) ?? false;

  override get anchor(): Anchor {
    return this;
  }

  /** What a script, or an XML element without child elements, holds. */
  get content(): Piece | undefined {
    const { node, tree } = this;
    if (holdsCode(node, tree)) return new Plain(textContent(node.children));
    return tree.isXml && !node.children.some(isElement) ? pieceOfText(textContent(node.children), tree) : undefined;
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
  override get json(): Json | undefined {
    return this.content || !/&\w+;|<\w/.test(this.raw)
      ? super.json
      : (readJson(textContent(this.node.children)) ?? super.json);
  }

  part(source: string): Piece {
    return this.content?.part(source) ?? new Markup(source, this.tree.isXml ? "xml" : "fragment");
  }
}
