import { gunzipSync } from "node:zlib";
import type { Page } from "../../engine/contracts/fetcher.ts";
import { PageError } from "../../engine/errors.ts";
import { resolveAddress } from "../../engine/web/address.ts";
import { decodeBytes, detectCharset } from "../../engine/web/charset.ts";
import { looksLikeXml } from "../html/parse.ts";
import { parseAttributes, Scanner } from "../html/scanner.ts";
import { UNSEEN } from "../html/text.ts";
import { Markup, type Piece } from "../keys/piece.ts";

const MAX_UNPACKED_BYTES = 500 * 1024 * 1024;

/** A page on a worker. It is decoded only when its text is asked for, which a class that reads bytes never does. */
export class OpenPage {
  readonly url: string;
  readonly contentType: string;
  readonly bytes: Uint8Array;
  #charset: string | undefined;
  #piece: Piece | undefined;
  #base: string | undefined;

  constructor(
    private readonly page: Page,
    readonly status = 200,
  ) {
    ({ url: this.url, contentType: this.contentType } = page);
    this.bytes = page.bytes[0] === 0x1f && page.bytes[1] === 0x8b ? unpack(page.bytes) : page.bytes;
  }

  get charset(): string {
    return (this.#charset ??= detectCharset(this.bytes, this.contentType, this.page.charset));
  }

  /** The charset, if anything has read the page as text. */
  get usedCharset(): string {
    return this.#charset ?? this.page.charset ?? "utf-8";
  }

  get piece(): Piece {
    if (this.#piece) return this.#piece;
    const text = decodeBytes(this.bytes, this.charset);
    return (this.#piece = new Markup(text, looksLikeXml(text, this.contentType) ? "xml" : "page"));
  }

  readonly resolve = (link: string): string | null => {
    this.#base ??= resolveAddress(baseIn(this.piece.source) ?? "", this.url) ?? this.url;
    return resolveAddress(link, this.#base, this.charset);
  };
}

function unpack(bytes: Uint8Array): Uint8Array {
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_UNPACKED_BYTES });
  } catch (error) {
    const reason = error instanceof RangeError ? "it unpacks to over 500 MB" : (error as Error).message;
    throw new PageError("bad-gzip", `the gzip file cannot be unpacked: ${reason}`);
  }
}

function baseIn(source: string): string | undefined {
  if (!/<base\s/i.test(source)) return undefined;
  for (const scanner = new Scanner(source); scanner.next();) {
    if (scanner.kind !== "start") continue;
    const href = scanner.name === "base" ? parseAttributes(scanner.inner).href : undefined;
    if (href !== undefined) return href;
    if (UNSEEN.has(scanner.name)) scanner.nextRawText();
  }
  return undefined;
}
