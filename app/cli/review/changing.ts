import { userInfo } from "node:os";
import type { StateFolder } from "../../../adapters/state/state-folder.ts";
import { UsageError } from "../../../engine/errors.ts";
import { decodeText } from "../../../engine/web/charset.ts";
import { everyMatch, inBatches, publishAll, type Published } from "../../../services/review/bulk.ts";
import { approve, reject, reopen, unpublish } from "../../../services/review/decisions.ts";
import { loadDraft } from "../../../services/review/draft.ts";
import { editItem } from "../../../services/review/editing.ts";
import { fetchLinks } from "../../../services/review/operations.ts";
import { showItem } from "../../../services/review/queue.ts";
import type { Review } from "../../../services/review/tables.ts";
import type { Choice, Status } from "../../../services/review/types.ts";
import { plural } from "../../../services/text.ts";
import { readInput } from "../input.ts";
import { print, printJson, say, table } from "../output.ts";
import { describeRecord } from "./describe.ts";
import { filterOf, type FilterOptions, type ReviewOptions, withReview } from "./with-review.ts";

const MAX_BLOCKS = 100_000;
const DECISIONS = { approve, reject, reopen, unpublish };
const PAST = { approve: "approved", reject: "rejected", reopen: "reopened", unpublish: "taken back" };
/** A kill at any moment is safe, so nothing needs to stop cleanly. */
const NEVER = new AbortController().signal;

type Pairs = [field: string, text: string][];
type EditOptions = Partial<Record<"set" | "setFile" | "cut", Pairs> & Record<"reset" | "link" | "unlink", string[]>>;
export type DecideOptions = ReviewOptions & FilterOptions & { all?: boolean; note?: string; status?: Status };
export async function edit(record: string, options: ReviewOptions & EditOptions): Promise<void> {
  const { id, version } = toChoice(record);
  const { set = [], setFile = [], cut = [], reset = [], link = [], unlink = [] } = options;
  if ([set, setFile, cut, reset, link, unlink].every((each) => each.length === 0))
    throw new UsageError("no-edit", "say what to change, with --set, --set-file, --cut, --reset, --link or --unlink");
  const values = Object.fromEntries(set);
  for (const [field, file] of setFile) values[field] = await readText(file);
  const blocks = new Map<string, number[]>();
  for (const [field, text] of cut) blocks.set(field, [...(blocks.get(field) ?? []), ...toNumbers(text)]);
  await withReview(options, async (review) => {
    await editItem(review, id, { version, set: values, cut: Object.fromEntries(blocks), reset, link, unlink }, actor());
    const edited = await showItem(review, id);
    await (options.json ? printJson(edited) : print(describeRecord(edited)));
  });
}

export function fetch(id: number, urls: string[], options: ReviewOptions): Promise<void> {
  return withReview(options, async (review, folder) => {
    const { task } = (await loadDraft(review.db, id)).item;
    const request = { id, urls: urls.length > 0 ? urls : undefined, by: actor() };
    const items = await fetchLinks({ state: folder.address, task, request }, NEVER);
    const rows = items.map(({ url, record, problem }) => [record?.ref ?? "-", url, problem ?? record?.title ?? ""]);
    await (options.json ? printJson(items) : print(table(rows)));
    if (items.length === 0) say(`record ${id} has no links in its content`);
    if (items.some(({ problem }) => problem !== null)) process.exitCode = 1;
  });
}

export function decide(name: keyof typeof DECISIONS, records: string[], options: DecideOptions): Promise<void> {
  const { all = false, task, run, match, duplicates, note } = options;
  const isFiltered = [task, run, match, duplicates].some((each) => each !== undefined);
  if (records.length > 0 ? all || isFiltered : !all)
    throw new UsageError("no-records", `name the records to ${name} by their ids, or else with --all and its options`);
  const named = records.map(toChoice);
  return withReview(options, async (review, folder) => {
    const choices = all
      ? await everyMatch(review, {
          ...(await filterOf(review, options)),
          status: options.status ?? (name === "unpublish" ? "published" : "pending"),
        })
      : named;
    const decided = await inBatches(choices, (batch) => DECISIONS[name](review, batch, actor(), note));
    for (const { id, message } of decided.refused) say(`record ${id} is not ${PAST[name]}: ${message}`);
    say(`${PAST[name]} ${plural(decided.done.length, "record")}`);
    if (decided.refused.length > 0) process.exitCode = 1;
    const staying = decided.stillPublished?.join(" ");
    if (staying)
      say(
        `an earlier version of record ${staying} stays published; "sluice review unpublish ${staying}" takes it away`,
      );
    const published =
      (name === "approve" || name === "unpublish") && decided.done.length > 0
        ? await publishAndReport(review, folder)
        : {};
    if (options.json) await printJson({ ...decided, ...published });
  });
}

export function publish(options: ReviewOptions): Promise<void> {
  return withReview(options, async (review, folder) => {
    const published = await publishAndReport(review, folder);
    if (options.json) await printJson(published);
  });
}

async function publishAndReport(review: Review, folder: StateFolder): Promise<Published> {
  const total = await publishAll(review, folder.address, NEVER);
  for (const { id, message } of total.returned) say(`record ${id} is back in review: ${message}`);
  for (const { task, message } of total.delayed)
    say(`${task}: ${message}\n${task}: the decisions stand; "sluice review publish" or its next run carries them out`);
  const staying = total.unpublished.filter(({ problem }) => problem !== null);
  for (const { id, problem } of staying) say(`record ${id} is still published: ${problem}`);
  if (total.unpublished.length > 0) say(`unpublished ${plural(total.unpublished.length - staying.length, "record")}`);
  if (total.unpublished.length === 0 || total.published.length > 0)
    say(`published ${plural(total.published.length, "record")}`);
  if (staying.length + total.returned.length + total.delayed.length > 0) process.exitCode = 1;
  return total;
}

function toChoice(text: string): Choice {
  const [, id, version] = /^([1-9]\d{0,8})(?:@(\d{1,9}))?$/.exec(text) ?? [];
  if (id === undefined) throw new UsageError("bad-id", `"${text}" is no record; write its id, such as 7 or 7@2`);
  return { id: Number(id), version: version === undefined ? undefined : Number(version) };
}

function toNumbers(text: string): number[] {
  return text
    .normalize("NFKC")
    .split(/[,、]/)
    .flatMap((part) => {
      const [, from = "0", to = from] = /^\s*(\d+)\s*(?:[-–]\s*(\d+)\s*)?$/.exec(part) ?? [];
      const [first, last] = [Number(from), Number(to)];
      if (first < 1 || last < first || last > MAX_BLOCKS)
        throw new UsageError("bad-blocks", `"${text}" names no blocks; write their numbers, such as 1,4-6`);
      return Array.from({ length: last - first + 1 }, (_, index) => first + index);
    });
}

async function readText(file: string): Promise<string> {
  const text = decodeText(await readInput(file), "text/plain");
  if (text.trim() === "") throw new UsageError("bad-file", `${file} is empty; to empty a field, write --set FIELD=`);
  return text;
}

/** The system's name for whoever runs the command, marked so that it is not taken for a user of the server. */
function actor(): string {
  try {
    return `${userInfo().username} (command line)`;
  } catch {
    return "(command line)";
  }
}
