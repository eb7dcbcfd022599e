import { extractText, getDocumentProxy, getMeta } from "unpdf";
import { packageFile } from "../../engine/package.ts";
import { type Contents, encrypted } from "./contents.ts";

export async function readPdf(bytes: Buffer): Promise<Contents> {
  // Chinese PDFs often name a standard character map instead of carrying one. pdf.js takes over the bytes it is given.
  const options = { cMapUrl: packageFile("dist/cmaps/"), cMapPacked: true, verbosity: 0 };
  const pdf = await getDocumentProxy(new Uint8Array(bytes), options).catch((error: unknown) => {
    throw (error as Error).name === "PasswordException" ? encrypted() : error;
  });
  try {
    const { Title: title } = (await getMeta(pdf)).info as { Title?: unknown };
    const { text: pages } = await extractText(pdf);
    return { kind: "pdf", title: typeof title === "string" ? title : undefined, text: rejoinHan(pages.join("\n")) };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

/** A PDF places characters, not words, so a Chinese word may come cut by a line end, or in the forms of radicals. */
function rejoinHan(text: string): string {
  return text
    .replace(/[\u2f00-\u2fd5\uf900-\ufaff\ufb00-\ufb06]/g, (character) => character.normalize("NFKC"))
    .replace(/^.{25,}[\p{Script=Han}，、]\n(?=\p{Script=Han})/gmu, (fullLine) => fullLine.slice(0, -1));
}
