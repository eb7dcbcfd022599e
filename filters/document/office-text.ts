// What Office saves as one file of text, and sites export under the names .doc and .xls.
import { decodeText } from "../../engine/web/charset.ts";
import type { Contents } from "./contents.ts";
import { visit } from "./office-parts.ts";
import { readOfficeParts } from "./office-xml.ts";

/** Reads Excel 2003 XML, Word 2003 XML, or a docx or pptx whose parts are written out in one XML file. */
export async function readOfficeText(root: string, text: string): Promise<Contents> {
  if (root === "package") return readOfficeParts(partsOf(text));
  const bytes = Buffer.from(text);
  let title: string | undefined;
  visit(
    bytes,
    (name, own, _attributes, parent) => name === "Title" && parent === "DocumentProperties" && (title = own),
  );
  return root === "Workbook"
    ? { kind: "xls", title, text: textOfWorkbook(bytes) }
    : { kind: "doc", title, text: textOfWord(bytes) };
}

function partsOf(text: string): Record<string, Uint8Array> {
  const parts = text.split(/<pkg:part\b/).flatMap((part): [string, Uint8Array][] => {
    const name = /^[^>]*\bpkg:name=["']\/([^"']+)/.exec(part)?.[1];
    const xml = /<pkg:xmlData>([^]*)<\/pkg:xmlData>/.exec(part)?.[1];
    return name && xml ? [[name, Buffer.from(xml.trim())]] : [];
  });
  return Object.fromEntries(parts);
}

function textOfWorkbook(bytes: Buffer): string {
  // Formatting inside a cell would hide the order of its text, and a comment has data of its own.
  const plain = bytes.toString().replace(/<\/?(?:html:)?(?:B|I|U|S|Font|Span|Sub|Sup)(?:\s[^<>]*)?>/g, "");
  let text = "";
  visit(Buffer.from(plain), (name, own, _attributes, parent) => {
    if (name === "Data" && parent === "Cell") text += `${own.replace(/(?<=^\d{4}-\d\d-\d\d)T00:00:00(\.000)?$/, "")} `;
    else if (name === "Row") text += "\n";
  });
  return text;
}

function textOfWord(bytes: Buffer): string {
  let text = "";
  visit(bytes, (name, own, _attributes, parent) => {
    if (name === "p" || name === "br") text += "\n";
    else if (parent === "r") text += name === "t" ? own : name === "tab" ? " " : "";
  });
  return text;
}

/** The pages of a "single file web page" (MHTML, RFC 2557), without its pictures. A workbook has one for each sheet. */
export function pagesOfWebArchive(bytes: Buffer): string[] {
  const archive = bytes.toString("latin1");
  const boundary = /boundary="?([^"\r\n;]+)/i.exec(archive.slice(0, 4096))?.[1];
  return (boundary ? archive.split(`--${boundary}`) : [archive]).flatMap((part) => {
    const end = part.search(/\r?\n\r?\n/);
    const [headers, body] = [part.slice(0, end), part.slice(end).trimStart()];
    const type = /^content-type:\s*(text\/html.*(?:\r?\n[ \t].*)*)/im.exec(headers)?.[1];
    if (end < 0 || !type) return [];
    const transfer = /^content-transfer-encoding:\s*(\S+)/im.exec(headers)?.[1]?.toLowerCase();
    const unquoted = transfer === "quoted-printable" ? unquote(body) : body;
    // Word says us-ascii here whatever the page's own <meta> says.
    return decodeText(
      Buffer.from(unquoted, transfer === "base64" ? "base64" : "latin1"),
      /us-ascii/i.test(type) ? "text/html" : type,
    );
  });
}

function unquote(text: string): string {
  return text.replace(/=(?:\r?\n|([\da-f]{2}))/gi, (_, hex?: string) =>
    hex ? String.fromCharCode(parseInt(hex, 16)) : "",
  );
}
