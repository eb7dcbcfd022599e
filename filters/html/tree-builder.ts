import { type Element } from "domhandler";
import { html, Parser, Token, type TokenHandler, Tokenizer, type TreeAdapter } from "parse5";
import { adapter, type Htmlparser2TreeAdapterMap as Nodes } from "parse5-htmlparser2-tree-adapter";
import {
  MAX_DEPTH,
  MAX_EXCESS_LEVELS,
  SourceElement,
  tooDeep,
  tooMuchTooDeep,
  type Tree,
  USUAL_DEPTH,
} from "./nodes.ts";
import { lengthIn, type SourceText } from "./source-text.ts";

/** Stands in for a token's attribute list where parse5 only hands it on. */
export class UnparsedAttributes {
  readonly length = 0;
  constructor(readonly source: string) {}
}

/** The builder at work. Parsing is synchronous, and one adapter for all pages keeps parse5's call sites monomorphic. */
let active: TreeBuilder | undefined;

const treeAdapter: TreeAdapter<Nodes> = {
  ...adapter,
  createElement: (name, namespace, attributes) => (active as TreeBuilder).createElement(name, namespace, attributes),
  // parse5 asks this of every SVG element that it enters or leaves, and then looks at none of the answers.
  getAttrList: (element) =>
    element.namespace === html.NS.SVG ? [] : Object.entries(element.attribs).map(([name, value]) => ({ name, value })),
  adoptAttributes(element, attributes) {
    for (const { name, value } of attributes) element.attribs[name] ??= value;
  },
  onItemPush: (element) => active?.opened(element as SourceElement),
  onItemPop: (element) => active?.closed(element as SourceElement),
};

/** parse5's tree construction, which is a browser's, with each element's place in the source noted. */
export class TreeBuilder {
  readonly parser: Parser<Nodes>;
  #tag: Token.TagToken | undefined;
  /** The tag being handled. Between tags both are the end of the last one. */
  #start = 0;
  #end = 0;
  #excessLevels = 0;
  readonly #contentEnd: number;

  /** With a context, the source is a fragment inside an element of that name. */
  constructor(
    private readonly source: SourceText,
    private readonly context?: string,
  ) {
    // eslint-disable-next-line @typescript-eslint/no-this-alias -- see `active`
    active = this;
    const { length } = source;
    // Enough bytes for the 100 characters, if the first few are cut in two.
    const closing = /(<\/body\s*>\s*)?(<\/html\s*>\s*)?$/i.exec(source.slice(Math.max(0, length - 404)).slice(-100));
    this.#contentEnd = length - lengthIn(source, closing?.[0] ?? "");
    if (context === undefined) this.parser = new Parser({ treeAdapter });
    else this.parser = Parser.getFragmentParser(adapter.createElement(context, html.NS.HTML, []), { treeAdapter });
  }

  tag(token: Token.TagToken, start: number, end: number): void {
    this.#excessLevels += Math.max(0, this.parser.openElements.stackTop - USUAL_DEPTH);
    if (this.#excessLevels > MAX_EXCESS_LEVELS) throw tooMuchTooDeep();
    this.#tag = token;
    this.#start = start;
    this.#end = end;
    if (token.type === Token.TokenType.START_TAG) this.parser.onStartTag(token);
    else this.parser.onEndTag(token);
    this.#tag = undefined;
    this.#start = end;
  }

  /** Takes note of the end of a tag that parse5 was not given. */
  skipTo(end: number): void {
    this.#start = this.#end = Math.max(this.#end, end);
  }

  finish(): Tree {
    this.#start = this.#end = this.#contentEnd;
    this.parser.onEof({ type: Token.TokenType.EOF, location: null });
    const root = this.context === undefined ? this.parser.document : this.parser.getFragment();
    active = undefined;
    const { source } = this;
    if (typeof source === "string") return { root, source, isXml: false };
    return {
      root,
      isXml: false,
      undecoded: source,
      get source() {
        return source.toString();
      },
    };
  }

  /** Reads the whole source with parse5's own tokenizer. */
  readPlainly(): Tree {
    const { parser } = this;
    const unlocated = <T extends Token.Token>(token: T): T => Object.assign(token, { location: null });
    const onTag = (token: Token.TagToken): void => {
      const { startOffset = 0, endOffset = 0 } = token.location ?? {};
      this.tag(unlocated(token), startOffset, endOffset);
    };
    const handler: TokenHandler = {
      onStartTag: onTag,
      onEndTag: onTag,
      onComment: (token) => parser.onComment(unlocated(token)),
      onDoctype: (token) => parser.onDoctype(unlocated(token)),
      onCharacter: (token) => parser.onCharacter(unlocated(token)),
      onNullCharacter: (token) => parser.onNullCharacter(unlocated(token)),
      onWhitespaceCharacter: (token) => parser.onWhitespaceCharacter(unlocated(token)),
      onEof: () => undefined,
    };
    parser.tokenizer = new Tokenizer({ sourceCodeLocationInfo: true }, handler);
    parser.tokenizer.write(this.source.toString(), true);
    return this.finish();
  }

  createElement(name: string, namespace: string, attributes: Token.Attribute[] | UnparsedAttributes): Element {
    const element = new SourceElement(name);
    element.namespace = namespace;
    if (attributes instanceof UnparsedAttributes) element.unparsed = attributes.source;
    else
      for (const { prefix, name: local, value } of attributes)
        element.attribs[prefix ? `${prefix}:${local}` : local] = value;
    // An element that is made to repair an end tag takes over nodes from earlier in the source.
    if (this.#tag?.type === Token.TokenType.END_TAG) return element;
    element.outerStart = this.#start;
    element.innerStart =
      element.innerEnd =
      element.outerEnd =
        attributes === this.#tag?.attrs ? this.#end : this.#start;
    return element;
  }

  opened(element: SourceElement): void {
    // The root of a fragment is opened before there is a parser to ask.
    if (((this.parser as Parser<Nodes> | undefined)?.openElements.stackTop ?? 0) > MAX_DEPTH) throw tooDeep();
    if (element.innerStart >= 0) element.innerEnd = element.outerEnd = Math.max(element.innerStart, this.#contentEnd);
  }

  closed(element: SourceElement): void {
    if (element.innerStart < 0) return;
    const isOwnEndTag = this.#tag?.type === Token.TokenType.END_TAG && this.#tag.tagName === element.name;
    element.innerEnd = Math.max(element.innerStart, this.#start);
    element.outerEnd = isOwnEndTag ? this.#end : element.innerEnd;
  }
}
