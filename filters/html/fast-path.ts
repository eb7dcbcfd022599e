// Feeds parse5's tree construction from the Scanner instead of parse5's tokenizer, where most of its time goes.
// The tree is the same by construction wherever the tokens are; a differential test holds the two paths equal.
import type { Element } from "domhandler";
import { decodeHTML } from "entities/decode";
import { html, Token, type TokenHandler, Tokenizer, TokenizerMode } from "parse5";
import type { Tree } from "./nodes.ts";
import { normalizeLineEnds, parseAttributes, Scanner } from "./scanner.ts";
import { TreeBuilder, UnparsedAttributes } from "./tree-builder.ts";

const { TokenType } = Token;
const { TAG_ID } = html;
/** Tree construction looks at the attributes of these, and of all SVG and MathML elements. */
const INSPECTED = new Set([TAG_ID.HTML, TAG_ID.BODY, TAG_ID.INPUT, TAG_ID.SVG, TAG_ID.MATH]);
const NO_ATTRIBUTES: Token.Attribute[] = [];

/** Gives nothing for the rare markup on which it cannot be sure to agree with parse5's tokenizer. */
export function parseQuickly(source: string, context?: string): Tree | undefined {
  if (/\0/.test(source)) return undefined;
  const builder = new TreeBuilder(source, context);
  const { parser } = builder;
  const { tokenizer } = parser;
  const scanner = new Scanner(source);
  const hasReturns = source.includes("\r");

  // parse5 makes a token of every run of white space, but outside framesets and columns only a leading one matters.
  const emitText = (withEntities: boolean): void => {
    let chars = source.slice(scanner.start, scanner.end);
    if (hasReturns) chars = normalizeLineEnds(chars);
    if (withEntities && chars.includes("&")) chars = decodeHTML(chars);
    let spaces = 0;
    for (
      let code;
      spaces < chars.length && ((code = chars.charCodeAt(spaces)) === 32 || code === 10 || code === 9 || code === 12);
    )
      spaces++;
    if (spaces > 0)
      parser.onWhitespaceCharacter({
        type: TokenType.WHITESPACE_CHARACTER,
        chars: chars.slice(0, spaces),
        location: null,
      });
    if (spaces < chars.length)
      parser.onCharacter({ type: TokenType.CHARACTER, chars: chars.slice(spaces), location: null });
  };

  while (scanner.next()) {
    const { kind, name: tagName, selfClosing } = scanner;
    if (kind === "text") emitText(true);
    else if (kind === "start" || kind === "end") {
      const tagID = html.getTagID(tagName);
      if (
        tagID === TAG_ID.FRAMESET ||
        tagID === TAG_ID.PLAINTEXT ||
        (tagID === TAG_ID.COL && parser.tmplInsertionModeStack.length > 0)
      )
        return undefined;
      const isInspected =
        INSPECTED.has(tagID) || (parser.openElements.current as Element | undefined)?.namespace !== html.NS.HTML;
      const attrs = kind === "end" ? NO_ATTRIBUTES : attributesOf(scanner.inner, isInspected);
      const type = kind === "start" ? TokenType.START_TAG : TokenType.END_TAG;
      builder.tag(
        { type, tagName, tagID, selfClosing, ackSelfClosing: false, attrs, location: null },
        scanner.start,
        scanner.end,
      );
      if (tokenizer.state !== TokenizerMode.DATA) {
        scanner.nextRawText();
        emitText(tokenizer.state === TokenizerMode.RCDATA);
        tokenizer.state = TokenizerMode.DATA;
      }
    } else if (kind === "comment") {
      if (tokenizer.inForeignNode && source.startsWith("<![CDATA[", scanner.start)) return undefined;
      parser.onComment({ type: TokenType.COMMENT, data: normalizeLineEnds(scanner.inner), location: null });
    } else if (kind === "doctype") {
      const onlyDoctype = { onDoctype: (token: Token.DoctypeToken) => parser.onDoctype(token), onEof: () => undefined };
      new Tokenizer({}, onlyDoctype as unknown as TokenHandler).write(source.slice(scanner.start, scanner.end), true);
    }
  }
  return scanner.isCutOff ? undefined : builder.finish();
}

function attributesOf(source: string, isInspected: boolean): Token.Attribute[] {
  if (!isInspected) return new UnparsedAttributes(source) as unknown as Token.Attribute[];
  return Object.entries(parseAttributes(source)).map(([name, value]) => ({ name, value }));
}
