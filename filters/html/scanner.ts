// Finds where HTML's tokens begin and end (WHATWG HTML §13.2.5) by jumping, where parse5 steps through each character.
import { decodeHTMLAttribute } from "entities/decode";

export type TokenKind = "text" | "start" | "end" | "comment" | "doctype" | "ignored";

const [BANG, DOUBLE_QUOTE, SINGLE_QUOTE, SLASH, EQUALS, GREATER, QUESTION, LESS] = [33, 34, 39, 47, 61, 62, 63, 60];
const COMMENT_END = /--!?>/g;
const SCRIPT_ESCAPES = /-->|<\/?script[\t\n\f\r />]/gi;
const ATTRIBUTE =
  /([^\t\n\f\r />][^\t\n\f\r />=]*)(?:[\t\n\f\r ]*=[\t\n\f\r ]*(?:"([^"]*)"|'([^']*)'|([^\t\n\f\r >]*)))?/g;

export const isSpace = (code: number): boolean =>
  code === 32 || code === 10 || code === 9 || code === 13 || code === 12;
const isLetter = (code: number): boolean => (code | 32) >= 97 && (code | 32) <= 122;
const endsName = (code: number): boolean => code === GREATER || code === SLASH || isSpace(code);

function lowerCase(name: string): string {
  for (let at = 0; at < name.length; at++) {
    // toLowerCase alone would also change letters outside ASCII.
    if (name.charCodeAt(at) <= 90 && name.charCodeAt(at) >= 65)
      return name.replace(/[A-Z]+/g, (upper) => upper.toLowerCase());
  }
  return name;
}

const MAX_KEYED_LENGTH = 4;
const shortNames = new Map<number, string>();

/**
 * Most tag names are short enough for their characters to make a small integer. Finding them by that spares cutting a
 * new string, which every later comparison and lookup would have to read again.
 */
function nameOf(source: string, start: number, end: number, key: number): string {
  if (end - start > MAX_KEYED_LENGTH || Number.isNaN(key)) return lowerCase(source.slice(start, end));
  let name = shortNames.get(key);
  if (name === undefined) {
    if (shortNames.size > 1000) shortNames.clear();
    // As a property name, a string becomes the one copy that compares by identity.
    shortNames.set(key, (name = Object.keys({ [lowerCase(source.slice(start, end))]: 0 })[0] ?? ""));
  }
  return name;
}

export function normalizeLineEnds(text: string): string {
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}

/** The attributes in the part of a start tag after its name. Of two with one name, the first counts. */
export function parseAttributes(source: string): Record<string, string> {
  const attributes = Object.create(null) as Record<string, string>;
  ATTRIBUTE.lastIndex = 0;
  for (let match; (match = ATTRIBUTE.exec(source));) {
    const value = normalizeLineEnds(match[2] ?? match[3] ?? match[4] ?? "");
    attributes[lowerCase(match[1] ?? "")] ??= value.includes("&") ? decodeHTMLAttribute(value) : value;
  }
  return attributes;
}

export class Scanner {
  kind: TokenKind = "ignored";
  start = 0;
  end = 0;
  /** A tag's name, in lower case. */
  name = "";
  selfClosing = false;
  /** The range of a tag's attributes, or of a comment's text. */
  innerStart = 0;
  innerEnd = 0;
  /** Set once the source has ended in the middle of a token. */
  isCutOff = false;

  constructor(readonly source: string) {}

  get inner(): string {
    return this.source.slice(this.innerStart, this.innerEnd);
  }

  /** Moves to the next token. Gives false at the end of the source. */
  next(): boolean {
    const { source } = this;
    const start = (this.start = this.end);
    if (start >= source.length) return false;
    if (!this.#opensMarkup(start)) {
      let end = start;
      do end = source.indexOf("<", end + 1);
      while (end >= 0 && !this.#opensMarkup(end));
      this.kind = "text";
      this.end = end < 0 ? source.length : end;
      return true;
    }
    const second = source.charCodeAt(start + 1);
    if (isLetter(second)) this.#tag("start", start + 1);
    else if (second === SLASH && isLetter(source.charCodeAt(start + 2))) this.#tag("end", start + 2);
    else if (source.startsWith("!--", start + 1)) this.#comment(start + 4);
    else if (source.startsWith("/>", start + 1)) this.#untilGreater("ignored", start + 2);
    else if (second === BANG && source.slice(start + 2, start + 9).toLowerCase() === "doctype")
      this.#untilGreater("doctype", start + 2);
    else this.#untilGreater("comment", second === QUESTION ? start + 1 : start + 2);
    return true;
  }

  /** After the start tag of an element that holds only text, moves over that text. */
  nextRawText(): void {
    const { source, name } = this;
    let at = (this.start = this.end);
    while ((at = source.indexOf("<", at)) >= 0) {
      const second = source.charCodeAt(at + 1);
      if (
        second === SLASH &&
        endsName(source.charCodeAt(at + 2 + name.length)) &&
        lowerCase(source.slice(at + 2, at + 2 + name.length)) === name
      )
        break;
      at =
        second === BANG && name === "script" && source.startsWith("--", at + 2)
          ? this.#afterScriptComment(at + 2)
          : at + 1;
    }
    this.kind = "text";
    this.end = at < 0 ? source.length : at;
  }

  /** Within `<!--` in a script, a `<script>` tag hides the next `</script>` (§13.2.5.20–31). */
  #afterScriptComment(from: number): number {
    let isDoubleEscaped = false;
    SCRIPT_ESCAPES.lastIndex = from;
    for (let match; (match = SCRIPT_ESCAPES.exec(this.source));) {
      if (match[0] === "-->") return SCRIPT_ESCAPES.lastIndex;
      const closes = match[0][1] === "/";
      if (closes && !isDoubleEscaped) return match.index;
      isDoubleEscaped = !closes;
    }
    return this.source.length;
  }

  #opensMarkup(at: number): boolean {
    if (this.source.charCodeAt(at) !== LESS) return false;
    const next = this.source.charCodeAt(at + 1);
    return isLetter(next) || next === BANG || next === QUESTION || (next === SLASH && at + 2 < this.source.length);
  }

  #tag(kind: "start" | "end", nameStart: number): void {
    const { source } = this;
    const { length } = source;
    let at = nameStart;
    let key = 0;
    for (let code; at < length && !endsName((code = source.charCodeAt(at))); at++)
      key = code < 128 ? key * 128 + code : NaN;
    this.name = nameOf(source, nameStart, at, key);
    this.innerStart = at;
    let selfClosing = false;
    while (at < length) {
      let code = source.charCodeAt(at);
      if (code === GREATER) {
        this.kind = kind;
        this.selfClosing = selfClosing;
        this.innerEnd = at;
        this.end = at + 1;
        return;
      }
      selfClosing = code === SLASH;
      at++;
      if (selfClosing || isSpace(code)) continue;
      while (at < length && (code = source.charCodeAt(at)) !== EQUALS && !endsName(code)) at++;
      while (at < length && isSpace((code = source.charCodeAt(at)))) at++;
      if (code !== EQUALS || at >= length) continue;
      do at++;
      while (at < length && isSpace((code = source.charCodeAt(at))));
      if (code === DOUBLE_QUOTE || code === SINGLE_QUOTE)
        at = source.indexOf(code === DOUBLE_QUOTE ? '"' : "'", at + 1) + 1 || length;
      else while (at < length && (code = source.charCodeAt(at)) !== GREATER && !isSpace(code)) at++;
    }
    this.#cutOff();
  }

  #comment(textStart: number): void {
    const abruptEnd = [">", "->"].find((end) => this.source.startsWith(end, textStart));
    COMMENT_END.lastIndex = textStart;
    const end = abruptEnd ? undefined : COMMENT_END.exec(this.source);
    if (end === null) return this.#cutOff();
    this.kind = "comment";
    this.innerStart = textStart;
    this.innerEnd = end?.index ?? textStart;
    this.end = this.innerEnd + (end?.[0] ?? abruptEnd ?? "").length;
  }

  #untilGreater(kind: TokenKind, innerStart: number): void {
    const end = this.source.indexOf(">", innerStart);
    if (end < 0) return this.#cutOff();
    this.kind = kind;
    this.innerStart = innerStart;
    this.innerEnd = end;
    this.end = end + 1;
  }

  #cutOff(): void {
    this.kind = "ignored";
    this.end = this.source.length;
    this.isCutOff = true;
  }
}
