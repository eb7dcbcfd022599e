import { contentOf, type SearchDocument, textOf } from "../document.ts";
import { SearchError } from "../errors.ts";
import type { AnalysisThread } from "./analysis-thread.ts";
import type { Tally } from "./tally.ts";
import type { AddResult, Entry, Writer } from "./writer.ts";

export type Documents = Iterable<SearchDocument> | AsyncIterable<SearchDocument>;

/** A transaction takes documents up to this many characters. */
const BATCH_CHARACTERS = 3_000_000;

export function entryOf(document: SearchDocument): Entry {
  const entry = { id: textOf(document.id).toWellFormed(), ...contentOf(document) };
  if (entry.id === "") throw new SearchError("bad-document", "a document has no id; give each its own");
  return entry;
}

/** Roughly, in characters. */
export function sizeOf({ fields }: Entry): number {
  return Object.values(fields).reduce((sum, text) => sum + text.length, 100);
}

/** Adds any number of documents in bounded memory. Those before a failure are still added. */
export async function addAll(writer: Writer, documents: Documents): Promise<AddResult> {
  const result: AddResult = { added: 0, replaced: 0, unchanged: 0 };
  const put = (entries: Entry[], tally?: Tally): void => {
    const done = writer.put(entries, tally);
    for (const name of ["added", "replaced", "unchanged"] as const) result[name] += done[name];
  };
  let thread: AnalysisThread | undefined;
  let waiting: Promise<[Entry[], Tally]> | undefined;

  async function analysed(entries: Entry[], on: AnalysisThread): Promise<[Entry[], Tally]> {
    const changed = entries.filter((entry) => writer.isChanged(entry));
    const { analyses, tally } = await on.analyse(changed.map(({ fields }) => fields));
    changed.forEach((entry, index) => (entry.analysis = analyses[index]));
    return [entries, tally];
  }

  async function advance(entries: Entry[]): Promise<void> {
    thread ??= new (await import("./analysis-thread.ts")).AnalysisThread();
    const ready = await waiting;
    waiting = analysed(entries, thread);
    // A failure is met when the batch is awaited, which may be after more input has been read.
    waiting.catch(() => undefined);
    if (ready) put(...ready);
  }

  const batch: Entry[] = [];
  let characters = 0;
  try {
    for await (const document of documents) {
      const entry = entryOf(document);
      batch.push(entry);
      characters += sizeOf(entry);
      if (characters < BATCH_CHARACTERS) continue;
      characters = 0;
      await advance(batch.splice(0));
    }
  } finally {
    try {
      if (thread) await advance(batch);
      if (waiting) put(...(await waiting));
      else put(batch);
    } finally {
      await thread?.close();
    }
  }
  return result;
}
