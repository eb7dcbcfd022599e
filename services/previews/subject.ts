import { realpath } from "node:fs/promises";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { findStored, sizeOf, type Stored, STORED_NAME } from "../../adapters/files/stored-files.ts";
import type { Value } from "../../engine/values.ts";

/** A file that belongs to a document or a record. */
export interface SubjectFile {
  /** Its stored name, or `original` for the indexed file itself. */
  key: string;
  /** What to call it. */
  name: string;
  path: string;
  bytes: number;
  /** It is an image within a value's markup, and is shown there. */
  isInline: boolean;
  /** Another node has it, and `path` is where its copy will be. */
  isElsewhere?: boolean;
}

/** A stored file as a whole value, or as an attribute in one, with the text that follows a link. */
const STORED = new RegExp(
  String.raw`(?:^|<(\w+)\s[^<>]*?=")[^"<>\n]*[\\/](${STORED_NAME.source})(?:$|"[^<>]*>([^<]*))`,
  "g",
);

/**
 * The stored files that some values name. A scraped value could name any path, so only a content hash is taken from
 * it, and looked for in the folders where tasks store files.
 */
export async function storedFilesIn(
  values: Value[],
  title: string,
  folders: string[],
  findElsewhere?: (keys: string[]) => Promise<Map<string, Stored>>,
): Promise<SubjectFile[]> {
  const named = new Map<string, Pick<SubjectFile, "name" | "isInline"> & { here: Stored | undefined }>();
  const texts = values.flatMap((value) => [value].flat().filter((one) => typeof one === "string"));
  for (const [, tag, key = "", label = ""] of texts.flatMap((text) => [...text.matchAll(STORED)])) {
    const name = withExtension((tag === "a" && label.trim()) || title, path.extname(key));
    if (!named.has(key)) named.set(key, { name, isInline: tag === "img", here: await findStored(key, folders) });
  }
  const lacking = [...named].flatMap(([key, { here }]) => (here ? [] : key));
  const elsewhere = lacking.length > 0 ? await findElsewhere?.(lacking) : undefined;
  return [...named].flatMap(([key, { here, ...rest }]) => {
    const stored = here ?? elsewhere?.get(key);
    return stored ? { key, ...rest, ...stored, isElsewhere: !here } : [];
  });
}

/** The indexed file at a `file:` address, if it really lies in one of the folders, links followed. */
export async function originalAt(url: string, folders: string[]): Promise<SubjectFile | undefined> {
  const real = (place: string): Promise<string | undefined> => realpath(place).catch(() => undefined);
  const named = await Promise.resolve(url)
    .then(fileURLToPath)
    .catch(() => undefined);
  const file = named && (await real(named));
  if (!file) return undefined;
  const roots = await Promise.all(folders.map(real));
  const bytes = roots.some((root) => root && file.startsWith(path.join(root, path.sep)))
    ? await sizeOf(file)
    : undefined;
  return bytes === undefined
    ? undefined
    : { key: "original", name: path.basename(file), path: file, bytes, isInline: false };
}

function withExtension(name: string, extension: string): string {
  const safe =
    Array.from(name.replace(/[\\/:*?"<>|\p{Cc}]+/gu, " ").trim())
      .slice(0, 80)
      .join("") || "file";
  return safe.toLowerCase().endsWith(extension) ? safe : safe + extension;
}
