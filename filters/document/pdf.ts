import { extractTextItems, getDocumentProxy, getMeta } from "unpdf";
import { packageFile } from "../../engine/package.ts";
import { type Contents, encrypted } from "./contents.ts";
import { textOfPages } from "./pdf-text.ts";

export async function readPdf(bytes: Buffer): Promise<Contents> {
  // Chinese PDFs often name a standard character map instead of carrying one. pdf.js takes over the bytes it is given.
  const options = { cMapUrl: packageFile("dist/cmaps/"), cMapPacked: true, verbosity: 0 };
  const pdf = await getDocumentProxy(new Uint8Array(bytes), options).catch((error: unknown) => {
    throw (error as Error).name === "PasswordException" ? encrypted() : error;
  });
  try {
    const { Title: title } = (await getMeta(pdf)).info as { Title?: unknown };
    const { items } = await extractTextItems(pdf);
    return { kind: "pdf", title: typeof title === "string" ? title : undefined, text: textOfPages(items) };
  } finally {
    await pdf.loadingTask.destroy();
  }
}
