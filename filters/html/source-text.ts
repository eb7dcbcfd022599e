import { memoize } from "../../engine/lazy.ts";
import { decodeUtf8 } from "../../engine/web/codecs.ts";

/** V8 asks the system for the memory of each longer string, which costs twenty times as much as filling it. */
export const WINDOW_BYTES = 120_000;
/** Below this, V8's own decoder is the quicker one. */
const SHORT_BYTES = 2000;

const bytesOf = memoize((text) => Buffer.from(text));

/** Text to search and to cut. Offsets count a string's characters, or bytes. */
export type SourceText = string | Utf8Text;

/**
 * Valid UTF-8 that is searched as it is, so that only what is cut out of it is ever decoded. That finds the same places
 * as in the decoded text, since no character's bytes occur inside another's.
 */
export class Utf8Text {
  readonly length: number;

  /** The bytes must not change while this is in use. */
  constructor(private readonly bytes: Buffer) {
    this.length = bytes.length;
  }

  indexOf(text: string, from = 0): number {
    return this.bytes.indexOf(bytesOf(text), from);
  }

  /** Whether a pattern for a few ASCII characters occurs. */
  has(pattern: RegExp): boolean {
    for (let at = 0; at < this.length; at += WINDOW_BYTES - 100) if (pattern.test(this.window(at))) return true;
    return false;
  }

  /** A character for each byte, in which markup looks as it does in the text. */
  window(start: number, length = WINDOW_BYTES): string {
    return this.bytes.toString("latin1", start, start + length);
  }

  slice(start: number, end = this.length): string {
    if (end - start < SHORT_BYTES) return this.bytes.toString("utf8", start, end);
    return decodeUtf8(this.bytes.subarray(start, end));
  }

  /** A slice whose ends may fall inside characters, which are then damaged. */
  roughSlice(start: number, end: number): string {
    return this.bytes.toString("utf8", start, end);
  }

  /** A slice that is still undecoded. */
  part(start: number, end?: number): Utf8Text {
    return new Utf8Text(this.bytes.subarray(start, end));
  }

  toString(): string {
    return this.slice(0);
  }
}

/** How many offsets a string takes up in a source. */
export function lengthIn(source: SourceText, text: string): number {
  return typeof source === "string" ? text.length : bytesOf(text).length;
}

/** A slice that is decoded only when it is read, unless it is so short that waiting would cost more. */
export function partOf(source: SourceText, start: number, end = source.length): SourceText {
  return typeof source === "string" || end - start < SHORT_BYTES ? source.slice(start, end) : source.part(start, end);
}
