import { type FilterInput, FilterThread, type Row } from "../../engine/contracts/filter-thread.ts";
import { readDocument } from "./read-document.ts";

/**
 * Reads a PDF, Word, PowerPoint or Excel file. Its input is a key or a local path. A key of `type="file"` also stores
 * the file, from the same download, while one of `type="url"` only reads it. An [`index`](#index) filter after it makes
 * attachments searchable.
 *
 * The content decides the format, and not the name or the `Content-Type`. The class reads every page of a PDF, the body
 * and tables of a Word file, the slides and notes of a presentation, and every sheet of a workbook. It also reads
 * Office's XML formats, HTML, single-file web pages (MHTML) and plain text. Binary `ppt` and `xls` files need
 * LibreOffice's `soffice` on the `PATH` (on Debian, `libreoffice-impress` and `libreoffice-calc`).
 *
 * In a PDF, Chinese that is spaced out, as in `关 于 开 展`, is joined, and radicals that stand for characters become those
 * characters. Gaps of over 1.6 characters, as between the columns of a table, stay.
 * @example <filter id="report" in="notice.attachment" class="document"/>
 * @key title The title in the file's properties. It is the first line of the text if there is none, if it is a filler
 *   such as "Untitled", and for a binary `doc`.
 * @key text The text. A sheet has a line for each row.
 * @key kind `pdf`, `docx`, `doc`, `pptx`, `ppt`, `xlsx`, `xls`, `html` or `text`.
 * @limit A file that is damaged, protected by a password or of another format fails by name, and the run goes on.
 * @limit The filter's `timeout` limits the reading, and a conversion by LibreOffice may take 25 seconds.
 * @limit There is no OCR, so a scanned PDF has no text.
 * @limit A spreadsheet's cells are read as they are stored: a date is its serial number, and a formula is its last
 *   result.
 */
export default class DocumentText extends FilterThread {
  static override keys = ["title", "text", "kind"];
  static override types = { title: "text", text: "text", kind: "text" } as const;

  async run({ bytes, url, contentType }: FilterInput): Promise<Row[]> {
    return [{ ...(await readDocument(bytes, url, contentType)) }];
  }
}
