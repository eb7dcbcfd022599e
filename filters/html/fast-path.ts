// The Scanner stands in for parse5's tokenizer, and the TidyBuilder for its tree construction where the markup is tidy.
// All else goes to parse5's own tree construction. A differential test holds the result equal to the plain path's.
import type { Element } from "domhandler";
import { html, Token, type TokenHandler, Tokenizer, TokenizerMode } from "parse5";
import { memoize } from "../../engine/lazy.ts";
import type { Tree } from "./nodes.ts";
import { decodeEntities, intern, normalizeLineEnds, parseAttributes, Scanner } from "./scanner.ts";
import type { SourceText } from "./source-text.ts";
import { TidyBuilder } from "./tidy-builder.ts";
import { TreeBuilder, UnparsedAttributes } from "./tree-builder.ts";
import type { Wanted } from "./wanted.ts";

const { TokenType } = Token;
const { TAG_ID } = html;
/** Tree construction looks at the attributes of these, and of all MathML elements. */
const INSPECTED = new Set([TAG_ID.HTML, TAG_ID.BODY, TAG_ID.INPUT, TAG_ID.FONT, TAG_ID.MATH]);
const NO_ATTRIBUTES: Token.Attribute[] = [];

/** Sites use very few, and parse5's tokenizer is costly to set up and to compile. */
const readDoctype = memoize((text) => {
  const tokens: Token.DoctypeToken[] = [];
  const handler = { onDoctype: (token: Token.DoctypeToken) => tokens.push(token), onEof: () => undefined };
  new Tokenizer({}, handler as unknown as TokenHandler).write(text, true);
  return tokens;
}, 20);

/**
 * Gives nothing for the rare markup on which it cannot be sure to agree with parse5. With `wanted`, the tree may lack
 * all but those elements, their content and their ancestors.
 */
export function parseQuickly(source: SourceText, context?: string, wanted?: Wanted): Tree | undefined {
  // Among two-byte characters, `indexOf` stops at every byte that is zero.
  if (typeof source === "string" ? /\0/.test(source) : source.indexOf("\0") >= 0) return undefined;
  const builder = new TreeBuilder(source, context);
  const scanner = new Scanner(source);
  const tidy = new TidyBuilder(builder, scanner, wanted);
  while (scanner.next()) {
    if (tidy.take()) continue;
    // The text on both sides of `</>` counts as one.
    if (scanner.kind === "ignored") return undefined;
    tidy.handOver();
    if (!giveToken(builder, scanner)) return undefined;
  }
  if (scanner.isCutOff || tidy.isInRawText || tidy.hasSkippedTooMuch) return undefined;
  tidy.handOver();
  return builder.finish();
}

/** Gives false if parse5's tokenizer might read on differently. */
function giveToken(builder: TreeBuilder, scanner: Scanner): boolean {
  const { parser } = builder;
  const { kind } = scanner;
  if (kind === "start" || kind === "end") return giveTag(builder, scanner);
  if (kind === "text") giveText(builder, decodeEntities(normalizeLineEnds(scanner.text)));
  else if (kind === "comment") {
    if (parser.tokenizer.inForeignNode && scanner.text.startsWith("<![CDATA[")) return false;
    const data = normalizeLineEnds(scanner.inner);
    parser.onComment({ type: TokenType.COMMENT, data, location: null });
  } else if (kind === "doctype") for (const token of readDoctype(intern(scanner.text))) parser.onDoctype(token);
  return true;
}

function giveTag(builder: TreeBuilder, scanner: Scanner): boolean {
  const { tokenizer, openElements, tmplInsertionModeStack } = builder.parser;
  const { kind, name: tagName, id: tagID, selfClosing } = scanner;
  if (tagID === TAG_ID.FRAMESET || tagID === TAG_ID.PLAINTEXT) return false;
  if (tagID === TAG_ID.COL && tmplInsertionModeStack.length > 0) return false;
  const isInspected =
    INSPECTED.has(tagID) || (openElements.current as Element | undefined)?.namespace === html.NS.MATHML;
  const attrs = kind === "end" ? NO_ATTRIBUTES : attributesOf(scanner.inner, isInspected);
  const type = kind === "start" ? TokenType.START_TAG : TokenType.END_TAG;
  const token: Token.TagToken = { type, tagName, tagID, selfClosing, ackSelfClosing: false, attrs, location: null };
  builder.tag(token, scanner.start, scanner.end);
  if (tokenizer.state === TokenizerMode.DATA) return true;
  scanner.nextRawText();
  const text = normalizeLineEnds(scanner.text);
  giveText(builder, tokenizer.state === TokenizerMode.RCDATA ? decodeEntities(text) : text);
  tokenizer.state = TokenizerMode.DATA;
  return true;
}

/** parse5 makes a token of every run of white space, but outside framesets and columns only a leading one matters. */
function giveText({ parser }: TreeBuilder, text: string): void {
  const firstLetter = text.search(/[^ \n\t\f]/);
  const spaces = firstLetter < 0 ? text.length : firstLetter;
  if (spaces > 0)
    parser.onWhitespaceCharacter({
      type: TokenType.WHITESPACE_CHARACTER,
      chars: text.slice(0, spaces),
      location: null,
    });
  if (firstLetter >= 0) parser.onCharacter({ type: TokenType.CHARACTER, chars: text.slice(spaces), location: null });
}

function attributesOf(source: string, isInspected: boolean): Token.Attribute[] {
  if (!isInspected) return new UnparsedAttributes(source) as unknown as Token.Attribute[];
  return Object.entries(parseAttributes(source)).map(([name, value]) => ({ name, value }));
}
