import { constants, isUtf8 } from "node:buffer";
import { gunzipSync } from "node:zlib";
import type { Page } from "../../engine/contracts/fetcher.ts";
import { messageOf, PageError } from "../../engine/errors.ts";
import { type FormSubmission, resolveAddress } from "../../engine/web/address.ts";
import { once } from "../../engine/lazy.ts";
import { asBuffer, decodeBytes, detectCharset } from "../../engine/web/charset.ts";
import { DEFAULT_MAX_BYTES } from "../../rdf/plan.ts";
import { containerOf } from "../document/signature.ts";
import { readForm } from "../html/forms.ts";
import { looksLikeXml } from "../html/parse.ts";
import { parseAttributes, Scanner } from "../html/scanner.ts";
import { afterServerMessages } from "../html/server-messages.ts";
import { type SourceText, Utf8Text } from "../html/source-text.ts";
import { UNSEEN } from "../html/text.ts";
import type { Wanted } from "../html/wanted.ts";
import { WorkbookFile } from "../keys/cells.ts";
import { Markup, type Piece, PrunedPage, XmlPage } from "../keys/piece.ts";

/** More than the characters that `looksLikeXml` reads can take up. */
const HEAD_BYTES = 16_000;
const LANGUAGE =
  /<(?:html|feed)\b[^<>]{0,500}?[\s:]lang\s*=\s*["']?([a-z][\w-]{1,20})|<(?:dc:)?language>\s*([a-z][\w-]{1,20})/i;
const OTHER_WORKBOOKS: [RegExp, string][] = [
  [/^PK[^]{28}mimetype[^]{0,60}opendocument\.spreadsheet/, "ods"],
  [/<(?:\w+:)?Workbook\s[^>]*office:spreadsheet/, "xml"],
];
const BASE_TAG = /<base[\t\n\f\r ]/i;

/** A page on a worker. It is decoded only when its text is asked for, which a class that reads bytes never does. */
export class OpenPage {
  readonly url: string;
  readonly contentType: string;
  readonly bytes: Uint8Array;
  #charset: string | undefined;
  #piece: Piece | undefined;
  #base: string | undefined;

  constructor(
    /** `maxBytes` is the most that a gzip file may unpack to. */
    private readonly page: Page & { maxBytes?: number },
    readonly status = 200,
    /** The elements that will be selected from it, where that is known. */
    private readonly wanted?: Wanted,
  ) {
    this.url = page.knownAs ?? page.url;
    this.contentType = page.contentType;
    this.bytes = page.bytes[0] === 0x1f && page.bytes[1] === 0x8b ? unpack(page.bytes, page.maxBytes) : page.bytes;
  }

  get headers(): Page["headers"] {
    return this.page.headers;
  }

  get httpStatus(): number {
    return this.page.httpStatus ?? this.status;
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
    if (containerOf(this.bytes) === "zip") return (this.#piece = new WorkbookFile(this.bytes));
    const text = this.#read();
    if (this.#isXml(text)) {
      const source = text.toString();
      return (this.#piece = new XmlPage(source, afterServerMessages(source)));
    }
    return (this.#piece = this.wanted ? new PrunedPage(text, this.wanted) : new Markup(text, "page"));
  }

  readonly resolve = (link: string): string | null => {
    this.#base ??= resolveAddress(baseIn(this.piece.undecoded) ?? "", this.page.url) ?? this.page.url;
    return resolveAddress(link, this.#base, this.charset);
  };

  /** Has LibreOffice turn an .xls or .ods file into the one kind of workbook that is read here. */
  async convertWorkbook(): Promise<void> {
    const head = asBuffer(this.bytes).toString("latin1", 0, 2000);
    const from =
      containerOf(this.bytes) === "compound" ? "xls" : OTHER_WORKBOOKS.find(([sign]) => sign.test(head))?.[1];
    if (!from) return;
    const { convertWithLibreOffice } = await import("../document/libreoffice.ts");
    this.#piece = new WorkbookFile(await convertWithLibreOffice(Buffer.from(this.bytes), from, "xlsx"));
  }

  /** The tag that the markup declares, or empty. */
  readonly language = once(() => {
    const [, inAttribute, inFeed] = LANGUAGE.exec(asBuffer(this.bytes).toString("latin1", 0, HEAD_BYTES)) ?? [];
    return inAttribute ?? inFeed ?? "";
  });

  /** Without a selector, the form that looks like a login. */
  readForm(selector: string | undefined, byEnter = false): FormSubmission | undefined {
    const { root, source } = this.piece.anchor.tree;
    return readForm(
      { root, source, url: this.page.url, charset: this.charset, resolve: this.resolve },
      selector,
      byEnter,
    );
  }

  #read(): SourceText {
    const bytes = asBuffer(this.bytes);
    if (this.charset !== "utf-8" || !isUtf8(bytes)) return decodeBytes(bytes, this.charset);
    return new Utf8Text(bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? bytes.subarray(3) : bytes);
  }

  #isXml(text: SourceText): boolean {
    if (typeof text === "string") return looksLikeXml(text.slice(afterServerMessages(text)), this.contentType);
    if (/^[^!]*<!doctype html|^\s*<html[\s>]/i.test(text.window(0, 300))) return false;
    const head = decodeBytes(this.bytes.subarray(0, HEAD_BYTES), "utf-8");
    return afterServerMessages(head) > 0 ? this.#isXml(text.toString()) : looksLikeXml(head, this.contentType);
  }
}

function unpack(bytes: Uint8Array, maxBytes = DEFAULT_MAX_BYTES): Uint8Array {
  try {
    return gunzipSync(bytes, { maxOutputLength: Math.min(maxBytes, constants.MAX_LENGTH) });
  } catch (error) {
    if (error instanceof RangeError)
      throw new PageError("maxsize", "the gzip file unpacks to more than <http maxsize>");
    throw new PageError("bad-gzip", `the gzip file cannot be unpacked: ${messageOf(error)}`);
  }
}

function baseIn(source: SourceText): string | undefined {
  if (!(typeof source === "string" ? BASE_TAG.test(source) : source.has(BASE_TAG))) return undefined;
  for (const scanner = new Scanner(source); scanner.next();) {
    if (scanner.kind !== "start") continue;
    const href = scanner.name === "base" ? parseAttributes(scanner.inner).href : undefined;
    if (href !== undefined) return href;
    if (UNSEEN.has(scanner.name)) scanner.nextRawText();
  }
  return undefined;
}
