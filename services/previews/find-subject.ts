import type { PeerFiles } from "../../cluster/node/peer-files.ts";
import { NotFoundError } from "../../engine/errors.ts";
import { flatten, type RecordPayload, rowsIn } from "../../engine/records/record-view.ts";
import type { Value, Values } from "../../engine/values.ts";
import { isS3Address } from "../../rdf/s3-address.ts";
import type { ServiceContext } from "../context.ts";
import type { Caller } from "../users/roles.ts";
import type { BucketFiles } from "./bucket-files.ts";
import { originalAt, storedFilesIn, type SubjectFile } from "./subject.ts";

/** An indexed document, a published record, or both: a document's id is by default its record's hashcode. */
export interface Subject {
  title: string;
  values: Values;
  files: SubjectFile[];
  /** What has the files that this node lacks. */
  elsewhere: BucketFiles | PeerFiles | undefined;
}

export type PreviewContext = ServiceContext & { peerFiles: PeerFiles | undefined };

/** Where this node's tasks store their downloads, its own folder first. */
export function filesFolders({ state, tasks }: ServiceContext): string[] {
  return [...new Set([state.filesFolder, ...placesOf(tasks).filter((place) => !isS3Address(place))])];
}

const placesOf = (tasks: ServiceContext["tasks"]): string[] => [
  ...new Set(tasks.list().flatMap(({ plan }) => plan.files ?? [])),
];

/** Only the buckets that the values name are asked, so that one which is down spoils no other task's previews. */
async function bucketsOf({ state, tasks }: ServiceContext, values: Value[]): Promise<BucketFiles | undefined> {
  const texts = values.flat().map(String);
  const prefixes = placesOf(tasks).filter((place) => isS3Address(place) && texts.some((text) => text.includes(place)));
  if (prefixes.length === 0) return undefined;
  return new (await import("./bucket-files.ts")).BucketFiles(prefixes, state.filesFolder);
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
  const all = [...Object.values(values), ...(record?.ofAllRows ?? [])];
  const elsewhere = (await bucketsOf(context, all)) ?? context.peerFiles;
  const stored = await storedFilesIn(all, title, filesFolders(context), elsewhere?.find.bind(elsewhere));
  return { title, values, files: original ? [original, ...stored] : stored, elsewhere };
}

export async function findFile(
  context: PreviewContext,
  query: { id: string; file: string },
  caller: Caller | undefined,
): Promise<SubjectFile> {
  const { files, elsewhere } = await findSubject(context, query.id, caller);
  const file = files.find(({ key }) => key === query.file);
  if (!file) throw new NotFoundError("unknown-file", "the document has no such file, or it has been deleted");
  if (file.isElsewhere) await elsewhere?.copy(file.key);
  return file;
}

/** A record may have many rows of one filter, such as one for each attachment, of which its columns show the first. */
async function recordOf(
  { store }: ServiceContext,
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
