import * as z from "zod";
import { storedNameIn } from "../../adapters/files/stored-files.ts";
import type { Subject } from "./find-subject.ts";
import { FILE_KINDS, kindOf } from "./kinds.ts";
import { type PreviewTools, READING_TIMEOUT_MS } from "./view.ts";

const MARKUP = /<\/(p|div|td|li|h\d|span|a|section)>|<(br|img)\b[^<>]*>/i;

export const PREVIEW = z.object({
  title: z.string(),
  values: z.record(z.string(), z.string()).describe("The document's fields and its record's values, as plain text"),
  pages: z.array(z.object({ name: z.string(), html: z.string() })).describe("The values that are markup, sanitised"),
  files: z.array(z.object({ key: z.string(), name: z.string(), kind: z.enum(FILE_KINDS), bytes: z.number() })),
});
export type PreviewAnswer = z.infer<typeof PREVIEW>;

/** What there is to see of a document or record. */
export async function previewOf(
  id: string,
  { title, values, files }: Subject,
  { operations }: PreviewTools,
  signal: AbortSignal,
): Promise<PreviewAnswer> {
  const answer: PreviewAnswer = { title, values: {}, pages: [], files: [] };
  const storedAt = `api/previews/file?id=${encodeURIComponent(id)}&file=`;
  const limits = { timeoutMs: READING_TIMEOUT_MS, signal };
  for (const [name, value] of Object.entries(values)) {
    const text = [value]
      .flat()
      .filter((one) => one !== null && !storedNameIn(String(one)))
      .join("\n");
    if (MARKUP.test(text))
      answer.pages.push({ name, html: await operations.sanitize({ html: text, storedAt }, limits) });
    else if (text) answer.values[name] = text;
  }
  for (const { key, name, bytes, isInline, path } of files)
    if (!isInline) answer.files.push({ key, name, bytes, kind: kindOf(path) });
  return answer;
}
