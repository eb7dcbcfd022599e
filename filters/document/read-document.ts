import { unescape } from "node:querystring";
import { messageOf, PageError } from "../../engine/errors.ts";
import { asBuffer, decodeText } from "../../engine/web/charset.ts";
import { selectCss } from "../html/css.ts";
import { parseHtml } from "../html/parse.ts";
import { textOfNode } from "../html/text.ts";
import type { Contents } from "./contents.ts";
import { containerOf, isBinary } from "./signature.ts";

export interface DocumentContents {
  /** pdf, docx, doc, pptx, ppt, xlsx, xls, html or text. */
  kind: string;
  title: string | null;
  text: string;
}

const MAX_TITLE_LENGTH = 200;
/** What programs put in the title when the author set none. */
const FILLER_TITLE =
  /^(untitled|无标题|未命名|(powerpoint )?(presentation|演示文稿)|(slide|幻灯片|document|book|sheet) ?\d*|microsoft (word|powerpoint|excel) - .*|.*\.(docx?|pptx?|xlsx?|pdf|wps|dvi))$/i;
const OFFICE_ROOT =
  /^\s*(?:<[?!][^>]*>\s*)*<(?:\w+:)?(Workbook|wordDocument|package)\s[^>]*(?:microsoft-com:office|microsoft\.com\/office)/;
const WEB_ARCHIVE = /^\s*(?:(?:[\w-]+:|[ \t]).*\r?\n)*MIME-Version:/i;
const BINARY_NAME = /\.(pdf|docx|pptx|xlsx)($|[?#])/i;

/** Reads a file by what it holds, whatever it is called. Throws a PageError that names it if it cannot be read. */
export async function readDocument(bytes: Uint8Array, name: string, contentType = ""): Promise<DocumentContents> {
  try {
    const { kind, title = "", text } = await readContents(asBuffer(bytes), name, contentType);
    const lines = text
      .split(/[\r\n\v\f]+/)
      .map(tidy)
      .filter(Boolean);
    const stated = FILLER_TITLE.test(tidy(title)) ? "" : tidy(title);
    return { kind, title: (stated || lines[0])?.slice(0, MAX_TITLE_LENGTH) ?? null, text: lines.join("\n") };
  } catch (error) {
    const file =
      unescape(
        name
          .replace(/[?#].*/, "")
          .split(/[/\\]/)
          .at(-1) ?? "",
      ) || name;
    const [code, reason] =
      error instanceof PageError
        ? [error.code, error.message]
        : ["broken-document", `it is damaged (${messageOf(error)})`];
    throw new PageError(code, `cannot read the document ${file}: ${reason}`, { cause: error });
  }
}

function tidy(line: string): string {
  return line.replace(/[\s\p{Cc}]+/gu, " ").trim();
}

async function readContents(bytes: Buffer, name: string, contentType: string): Promise<Contents> {
  const container = containerOf(bytes);
  if (container === "zip") return (await import("./office-xml.ts")).readOfficeXml(bytes);
  if (container === "compound") return (await import("./office-binary.ts")).readOfficeBinary(bytes);
  if (container === "pdf") return (await import("./pdf.ts")).readPdf(bytes);
  if (BINARY_NAME.test(name) || /\/pdf|officedocument/.test(contentType))
    throw new PageError(
      "broken-document",
      "its content is not what its name or type says; the site may have sent an error page",
    );
  const text = decodeText(bytes, contentType);
  if (isBinary(text)) throw new PageError("unknown-format", "it is no PDF, Word, PowerPoint, Excel, HTML or text file");
  const officeRoot = OFFICE_ROOT.exec(text.slice(0, 4096))?.[1];
  if (officeRoot) return (await import("./office-text.ts")).readOfficeText(officeRoot, text);
  if (WEB_ARCHIVE.test(text.slice(0, 4096))) {
    const pages = (await import("./office-text.ts")).pagesOfWebArchive(bytes).map(readHtml);
    if (pages[0]) return { ...pages[0], text: pages.map((page) => page.text).join("\n") };
  }
  // Many sites export a web page under the name .doc or .xls.
  if (
    !/<(!doctype html|html|head|body|title|table|div|p|h1)[\s>]/i.test(text.slice(0, 4096)) ||
    /\.(txt|md|csv)$/i.test(name)
  )
    return { kind: "text", text };
  return readHtml(text);
}

function readHtml(text: string): Contents {
  const { root } = parseHtml(text);
  const [title, body] = ["title", "body"].map(
    (selector) => selectCss(selector, root, false, 1).map((element) => textOfNode(element))[0],
  );
  return { kind: "html", title, text: body ?? "" };
}
