// The text of docx, pptx and xlsx files.
import { zipSync } from "fflate";
import { PageError } from "../../engine/errors.ts";
import type { Contents } from "./contents.ts";
import { type Parts, relationsOf, unpackXmlParts, visit } from "./office-parts.ts";
import { sheetsOf } from "./workbook.ts";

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
  const [sheet] = sheetsOf(unpackXmlParts(bytes));
  return sheet?.rows({ once: true }).map((cells) => cells.map(String)) ?? [];
}

function textOfSheets(parts: Parts): string {
  const rows = sheetsOf(parts).flatMap((sheet) => sheet.rows({ once: true }));
  return rows.map((cells) => cells.filter((cell) => cell !== "").join(" ")).join("\n");
}
