// docx, pptx and xlsx (ECMA-376): XML parts in a zip archive.
import path from "node:path";
import { unzipSync, zipSync } from "fflate";
import { Parser } from "htmlparser2";
import { PageError } from "../../engine/errors.ts";
import { decodeText } from "../../engine/web/charset.ts";
import { type Contents, MAX_UNPACKED_BYTES } from "./contents.ts";

type Parts = Record<string, Uint8Array | undefined>;
type Attributes = Record<string, string | undefined>;

export async function readOfficeXml(bytes: Buffer): Promise<Contents> {
  return readOfficeParts(unpackXmlParts(bytes));
}

export async function readOfficeParts(parts: Parts): Promise<Contents> {
  let title: string | undefined;
  visit(parts["docProps/core.xml"], (name, text) => name === "title" && (title = text));
  if (parts["ppt/presentation.xml"]) return { kind: "pptx", title, text: textOfSlides(parts) };
  if (parts["xl/workbook.xml"]) return { kind: "xlsx", title, text: textOfSheets(parts) };
  if (!Object.keys(parts).some((name) => name.startsWith("word/")))
    throw new PageError("unknown-format", "it is an archive, but no Word, PowerPoint or Excel file");
  const { default: mammoth } = await import("mammoth");
  // mammoth unpacks without a limit, so it is given the parts that have passed ours.
  const { value } = await mammoth.extractRawText({
    buffer: Buffer.from(zipSync(parts as Record<string, Uint8Array>, { level: 0 })),
  });
  return { kind: "docx", title, text: value };
}

/** fflate writes no more of an entry than its stated size, so the sum of those is a true limit. */
function unpackXmlParts(bytes: Buffer): Parts {
  let total = 0;
  unzipSync(bytes, { filter: ({ originalSize }) => ((total += originalSize), false) });
  if (total > MAX_UNPACKED_BYTES) throw new PageError("document-too-large", "it unpacks to over 500 MB");
  return unzipSync(bytes, { filter: ({ name }) => /\.(xml|rels)$/.test(name) });
}

/** Calls back at the end of each element, with its name less any prefix, its own text and its parent's name. */
export function visit(
  part: Uint8Array | undefined,
  onEnd: (name: string, text: string, attributes: Attributes, parent?: string) => unknown,
): void {
  const open: { name: string; text: string; attributes: Attributes }[] = [];
  const handler = {
    onopentag: (name: string, attributes: Attributes) =>
      void open.push({ name: name.replace(/.*:/, ""), text: "", attributes }),
    ontext(text: string): void {
      const current = open.at(-1);
      if (current) current.text += text;
    },
    onclosetag(): void {
      const element = open.pop();
      if (element) onEnd(element.name, element.text, element.attributes, open.at(-1)?.name);
    },
  };
  new Parser(handler, { xmlMode: true }).end(part && decodeText(part, "text/xml; charset=utf-8"));
}

/** The parts that a part refers to, by relationship id. */
function relationsOf(parts: Parts, name: string): Map<string, string> {
  const { dir, base } = path.posix.parse(name);
  const targets = new Map<string, string>();
  visit(
    parts[`${dir}/_rels/${base}.rels`],
    (_name, _text, { Id, Target }) => Id && Target && targets.set(Id, path.posix.resolve("/", dir, Target).slice(1)),
  );
  return targets;
}

/** The parts that a main part lists, in the order that the user sees: their file names keep the order of creation. */
function listedParts(parts: Parts, main: string, element: string): string[] {
  const relations = relationsOf(parts, main);
  const names: string[] = [];
  visit(parts[main], (name, _text, attributes) => {
    const id = Object.entries(attributes).find(([attribute]) => attribute.endsWith(":id"))?.[1];
    const target = name === element ? relations.get(id ?? "") : undefined;
    if (target) names.push(target);
  });
  return names;
}

function textOfSlides(parts: Parts): string {
  let text = "";
  for (const slide of listedParts(parts, "ppt/presentation.xml", "sldId")) {
    const notes = [...relationsOf(parts, slide).values()].filter((name) => name.includes("notesSlide"));
    for (const part of [slide, ...notes]) {
      // A field is a slide's number or today's date.
      visit(
        parts[part],
        (name, own, _attributes, parent) =>
          (text += name === "t" && parent !== "fld" ? own : name === "p" || name === "br" ? "\n" : ""),
      );
    }
  }
  return text;
}

/** The rows of a workbook's first sheet. Another kind of file has none. */
export function readFirstSheet(bytes: Buffer): string[][] {
  return sheetsOf(unpackXmlParts(bytes))[0]?.map((cells) => Array.from(cells, (cell) => cell ?? "")) ?? [];
}

function textOfSheets(parts: Parts): string {
  const rows = sheetsOf(parts).flat();
  return rows.map((cells) => cells.filter(Boolean).join(" ")).join("\n");
}

/** Each sheet's rows of cells. A cell that the file leaves out is a hole. */
function sheetsOf(parts: Parts): (string | undefined)[][][] {
  const shared: string[] = [];
  let cell = "";
  const unescapeCell = (value: string): string =>
    value.replace(/_x([\da-f]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
  visit(parts["xl/sharedStrings.xml"], (name, own, _attributes, parent) => {
    // rPh is a phonetic reading shown above the text.
    if (name === "t" && parent !== "rPh") cell += own;
    if (name === "si") [, cell] = [shared.push(cell), ""];
  });
  return listedParts(parts, "xl/workbook.xml", "sheet").map((sheet) => {
    const rows: string[][] = [];
    let cells: string[] = [];
    visit(parts[sheet], (name, own, { t: type, r: place = "" }) => {
      if (name === "v" || name === "t") cell += own;
      else if (name === "row") [, cells] = [rows.push(cells), []];
      else if (name === "c") {
        const letters = /^[A-Z]{1,3}/.exec(place)?.[0].split("") ?? [];
        const column = letters.reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
        const value = unescapeCell(type === "s" ? (shared[Number(cell)] ?? "") : cell);
        // A row that is only styled can have an empty cell in the last of 16,384 columns.
        if (value || column === 0) cells[Math.max(column - 1, cells.length)] = value;
        cell = "";
      }
    });
    return rows;
  });
}
