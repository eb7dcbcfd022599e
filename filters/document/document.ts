import { type FilterInput, FilterThread, type Row } from "../../engine/contracts/filter-thread.ts";
import { readDocument } from "./read-document.ts";

/**
 * Gives the title, the text and the kind of a PDF, Word, PowerPoint or Excel file.
 * @example <filter id="report" in="notice.attachment" class="document"/>
 */
export default class DocumentText extends FilterThread {
  static override keys = ["title", "text", "kind"];
  static override types = { title: "text", text: "text", kind: "text" } as const;

  async run({ bytes, url, contentType }: FilterInput): Promise<Row[]> {
    return [{ ...(await readDocument(bytes, url, contentType)) }];
  }
}
