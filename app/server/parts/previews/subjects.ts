import { NotFoundError } from "../../../../engine/errors.ts";
import { flatten, type RecordPayload, rowsIn } from "../../../../engine/records/record-view.ts";
import type { Value, Values } from "../../../../engine/values.ts";
import type { PeerFiles } from "../../../../services/cluster/peer-files.ts";
import { originalAt, storedFilesIn, type SubjectFile } from "../../../../services/previews/subject.ts";
import type { ServerContext } from "../../context.ts";
import type { Caller } from "../../route.ts";

/** An indexed document, a published record, or both: a document's id is by default its record's hashcode. */
export interface Subject {
  title: string;
  values: Values;
  files: SubjectFile[];
}

export type PreviewContext = ServerContext & { peerFiles: PeerFiles | undefined };

/** Where this node's tasks store their downloads, its own folder first. */
export function filesFolders({ state, tasks }: ServerContext): string[] {
  return [...new Set([state.filesFolder, ...tasks.list().flatMap(({ plan }) => plan.files ?? [])])];
}

export async function findSubject(context: PreviewContext, id: string, caller: Caller | undefined): Promise<Subject> {
  const fields = await context.search.document(id);
  const isOpen = caller !== undefined || fields !== undefined;
  const record = isOpen
    ? ((await recordOf(context, id)) ?? (await recordOf(context, id.replace(/-\d+$/, ""))))
    : undefined;
  if (!fields && !record) throw new NotFoundError("unknown-document", `no document or record has the id "${id}"`);
  // A public search opens what was indexed to everyone, with its files, but not the record's other values.
  const values: Values = {
    ...fields,
    ...Object.fromEntries(Object.entries((caller && record?.values) ?? {}).filter(([, value]) => value !== null)),
  };
  const title = [fields?.title, values.title, values.name, values.url].find((text) => typeof text === "string") ?? id;
  const original =
    fields?.url?.startsWith("file:") && (await originalAt(fields.url, (await context.settings.read()).previewFolders));
  const stored = await storedFilesIn(
    [...Object.values(values), ...(record?.ofAllRows ?? [])],
    title,
    filesFolders(context),
    context.peerFiles?.find.bind(context.peerFiles),
  );
  return { title, values, files: original ? [original, ...stored] : stored };
}

export async function findFile(
  context: PreviewContext,
  query: { id: string; file: string },
  caller: Caller | undefined,
): Promise<SubjectFile> {
  const file = (await findSubject(context, query.id, caller)).files.find(({ key }) => key === query.file);
  if (!file) throw new NotFoundError("unknown-file", "the document has no such file, or it has been deleted");
  if (file.isElsewhere) await context.peerFiles?.copy(file.key);
  return file;
}

/** A record may have many rows of one filter, such as one for each attachment, of which its columns show the first. */
async function recordOf(
  { store }: ServerContext,
  hashcode: string,
): Promise<{ values: Values; ofAllRows: Value[] } | undefined> {
  const record = await store.publishedRecord(hashcode);
  const [run] = record ? await store.runs({ task: record.task, limit: 1 }) : [];
  if (!record || !run) return undefined;
  const payload = JSON.parse(record.payload) as RecordPayload;
  return {
    values: flatten(run.layout.columns, payload),
    ofAllRows: rowsIn(payload).flatMap(({ values }) => Object.values(values)),
  };
}
