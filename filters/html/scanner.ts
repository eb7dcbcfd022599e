// Finds where HTML's tokens begin and end (WHATWG HTML §13.2.5) by jumping, where parse5 steps through each character.
import { decodeHTML, decodeHTMLAttribute } from "entities/decode";
import { html } from "parse5";
import { type SourceText, WINDOW_BYTES } from "./source-text.ts";

export type TokenKind = "text" | "start" | "end" | "comment" | "doctype" | "ignored";

const [BANG, DOUBLE_QUOTE, SINGLE_QUOTE, SLASH, EQUALS, GREATER, QUESTION, LESS] = [33, 34, 39, 47, 61, 62, 63, 60];
const NOT_ASCII = /[^\0-\x7f]/;
const COMMENT_END = /--!?>/g;
const SCRIPT_ESCAPES = /-->|<\/?script[\t\n\f\r />]/gi;
const ATTRIBUTE =
  /([^\t\n\f\r />][^\t\n\f\r />=]*)(?:[\t\n\f\r ]*=[\t\n\f\r ]*(?:"([^"]*)"|'([^']*)'|([^\t\n\f\r >]*)))?/g;

const isSpace = (code: number): boolean => code === 32 || code === 10 || code === 9 || code === 13 || code === 12;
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

interface TagName {
  written: string;
  name: string;
  id: html.TAG_ID;
}

const NAME_SLOTS = 1024;
/** Finding a name by a hash of its characters spares cutting a new string, which every lookup would read again. */
const recentNames = new Array<TagName | undefined>(NAME_SLOTS).fill(undefined);
/** As a property name, a string becomes the one copy that compares by identity, and lets go of its page. */
export const intern = (text: string): string => Object.keys({ [text]: 0 })[0] ?? "";

function isAt(chars: string, start: number, end: number, name: string): boolean {
  if (name.length !== end - start) return false;
  for (let at = start; at < end; at++) if (chars.charCodeAt(at) !== name.charCodeAt(at - start)) return false;
  return true;
}

function learnName(text: string, hash: number): TagName {
  const [written, name] = [intern(text), intern(lowerCase(text))];
  const learned = { written, name, id: html.getTagID(name) };
  // Other characters are not the same in a string as in a window of bytes.
  if (!NOT_ASCII.test(text)) recentNames[hash] = learned;
  return learned;
}

export function decodeEntities(text: string): string {
  return text.includes("&") ? decodeHTML(text) : text;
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
  id = html.TAG_ID.UNKNOWN;
  selfClosing = false;
  /** The range of a tag's attributes, or of a comment's text. */
  innerStart = 0;
  innerEnd = 0;
  /** Set once the source has ended in the middle of a token. */
  isCutOff = false;

  /** What is scanned: a whole string, or a window of bytes that begins at `#offset`. */
  #chars: string;
  #offset = 0;

  constructor(private readonly source: SourceText) {
    this.#chars = typeof source === "string" ? source : source.window(0);
  }

  get inner(): string {
    return this.slice(this.innerStart, this.innerEnd);
  }

  /** The token at hand, as it is written. */
  get text(): string {
    return this.slice(this.start, this.end);
  }

  /** Whether the text at hand is all white space. */
  get isBlank(): boolean {
    let at = this.start;
    while (at < this.end && isSpace(this.#chars.charCodeAt(at - this.#offset))) at++;
    return at === this.end;
  }

  /** A part of the source up to the end of the token at hand. */
  slice(start: number, end: number): string {
    if (start < this.#offset) return this.source.slice(start, end);
    const chars = this.#chars.slice(start - this.#offset, end - this.#offset);
    return typeof this.source === "string" || !NOT_ASCII.test(chars) ? chars : this.source.slice(start, end);
  }

  /** Moves to the next token. Gives false at the end of the source. */
  next(): boolean {
    if ((this.start = this.end) >= this.source.length) return false;
    do this.#token(this.start - this.#offset);
    while (!this.#settle());
    return true;
  }

  /** After the start tag of an element that holds only text, moves over that text. */
  nextRawText(): void {
    this.start = this.end;
    do this.#rawText(this.start - this.#offset);
    while (!this.#settle());
  }

  /** Turns the token's places in the window into offsets. If it may go on past the window, moves that and gives false. */
  #settle(): boolean {
    const { source, start } = this;
    const offset = this.#offset;
    this.innerStart += offset;
    this.innerEnd += offset;
    this.end += offset;
    if (this.end < offset + this.#chars.length || this.end >= source.length || typeof source === "string") return true;
    this.#chars = source.window(start, Math.max(WINDOW_BYTES, 2 * (this.end - start)));
    this.#offset = start;
    return (this.isCutOff = false);
  }

  #token(start: number): void {
    const source = this.#chars;
    this.innerStart = this.innerEnd = start;
    if (!this.#opensMarkup(start)) {
      let end = start;
      do end = source.indexOf("<", end + 1);
      while (end >= 0 && !this.#opensMarkup(end));
      this.kind = "text";
      this.end = end < 0 ? source.length : end;
      return;
    }
    const second = source.charCodeAt(start + 1);
    if (isLetter(second)) this.#tag("start", start + 1);
    else if (second === SLASH && isLetter(source.charCodeAt(start + 2))) this.#tag("end", start + 2);
    else if (source.startsWith("!--", start + 1)) this.#comment(start + 4);
    else if (source.startsWith("/>", start + 1)) this.#untilGreater("ignored", start + 2);
    else if (second === BANG && source.slice(start + 2, start + 9).toLowerCase() === "doctype")
      this.#untilGreater("doctype", start + 2);
    else this.#untilGreater("comment", second === QUESTION ? start + 1 : start + 2);
  }

  #rawText(start: number): void {
    const source = this.#chars;
    const { name } = this;
    let at = (this.innerStart = this.innerEnd = start);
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
    for (let match; (match = SCRIPT_ESCAPES.exec(this.#chars));) {
      if (match[0] === "-->") return SCRIPT_ESCAPES.lastIndex;
      const closes = match[0][1] === "/";
      if (closes && !isDoubleEscaped) return match.index;
      isDoubleEscaped = !closes;
    }
    return this.#chars.length;
  }

  #opensMarkup(at: number): boolean {
    if (this.#chars.charCodeAt(at) !== LESS) return false;
    const next = this.#chars.charCodeAt(at + 1);
    return isLetter(next) || next === BANG || next === QUESTION || (next === SLASH && at + 2 < this.#chars.length);
  }

  #tag(kind: "start" | "end", nameStart: number): void {
    const source = this.#chars;
    const { length } = source;
    let at = nameStart;
    let hash = 0;
    for (let code; at < length && !endsName((code = source.charCodeAt(at))); at++)
      hash = (hash * 37 + code) & (NAME_SLOTS - 1);
    let known = recentNames[hash];
    if (!known || !isAt(source, nameStart, at, known.written))
      known = learnName(this.slice(this.#offset + nameStart, this.#offset + at), hash);
    this.name = known.name;
    this.id = known.id;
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
    const abruptEnd = [">", "->"].find((end) => this.#chars.startsWith(end, textStart));
    COMMENT_END.lastIndex = textStart;
    const end = abruptEnd ? undefined : COMMENT_END.exec(this.#chars);
    if (end === null) return this.#cutOff();
    this.kind = "comment";
    this.innerStart = textStart;
    this.innerEnd = end?.index ?? textStart;
    this.end = this.innerEnd + (end?.[0] ?? abruptEnd ?? "").length;
  }

  #untilGreater(kind: TokenKind, innerStart: number): void {
    const end = this.#chars.indexOf(">", innerStart);
    if (end < 0) return this.#cutOff();
    this.kind = kind;
    this.innerStart = innerStart;
    this.innerEnd = end;
    this.end = end + 1;
  }

  #cutOff(): void {
    this.kind = "ignored";
    this.end = this.#chars.length;
    this.isCutOff = true;
  }
}
