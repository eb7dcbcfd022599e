import { userInfo } from "node:os";
import type { StateFolder } from "../../../adapters/state/state-folder.ts";
import { messageOf, UsageError } from "../../../engine/errors.ts";
import { decodeText } from "../../../engine/web/charset.ts";
import { noteDelay, tasksWithApprovals } from "../../../services/review/approvals.ts";
import { approve, reject, reopen, unpublish } from "../../../services/review/decisions.ts";
import { loadDraft } from "../../../services/review/draft.ts";
import { editItem } from "../../../services/review/editing.ts";
import { loadReviewedTask } from "../../../services/review/open-desk.ts";
import { type Publication, publishApproved } from "../../../services/review/publishing.ts";
import { listItems, showItem } from "../../../services/review/queue.ts";
import { fetchSubpages } from "../../../services/review/subpages.ts";
import type { Review } from "../../../services/review/tables.ts";
import type { Choice, Decided, Status } from "../../../services/review/types.ts";
import { withEquipment } from "../../../services/review/with-equipment.ts";
import { readInput } from "../input.ts";
import { plural, print, printJson, say, table } from "../output.ts";
import { describeRecord } from "./describe.ts";
import { filterOf, type FilterOptions, type ReviewOptions, withReview } from "./with-review.ts";

const BATCH_SIZE = 500;
const MAX_BLOCKS = 100_000;
const DECISIONS = { approve, reject, reopen, unpublish };
const PAST = { approve: "approved", reject: "rejected", reopen: "reopened", unpublish: "taken back" };
/** A kill at any moment is safe, so nothing needs to stop cleanly. */
const NEVER = new AbortController().signal;

type Pairs = [field: string, text: string][];
type EditOptions = Partial<Record<"set" | "setFile" | "cut", Pairs> & Record<"reset" | "link" | "unlink", string[]>>;
export type DecideOptions = ReviewOptions & FilterOptions & { all?: boolean; note?: string; status?: Status };
type Published = Pick<Publication, "published" | "returned" | "unpublished"> & {
  delayed: { task: string; message: string }[];
};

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
    const task = await loadReviewedTask(review, (await loadDraft(review.db, id)).item.task);
    const request = { id, urls: urls.length > 0 ? urls : undefined, by: actor() };
    const items = await withEquipment(folder, task, NEVER, (equipment) => fetchSubpages(review, equipment, request));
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
      ? await everyMatch(review, options.status ?? (name === "unpublish" ? "published" : "pending"), options)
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
      (name === "approve" || name === "unpublish") && decided.done.length > 0 ? await publishAll(review, folder) : {};
    if (options.json) await printJson({ ...decided, ...published });
  });
}

export function publish(options: ReviewOptions): Promise<void> {
  return withReview(options, async (review, folder) => {
    const published = await publishAll(review, folder);
    if (options.json) await printJson(published);
  });
}

async function everyMatch(review: Review, status: Status, options: FilterOptions): Promise<Choice[]> {
  const [filter, choices] = [await filterOf(review, options), [] as Choice[]];
  for (let isLast = false; !isLast;) {
    const { items, next } = await listItems(review, {
      ...filter,
      status,
      after: choices.at(-1)?.id,
      limit: BATCH_SIZE,
    });
    choices.push(...items.map(({ id, version }) => ({ id, version })));
    isLast = next === null;
  }
  return choices;
}

/** Those that link to a record of a later batch get a second turn, all together. */
async function inBatches(choices: Choice[], act: (batch: Choice[]) => Promise<Decided>): Promise<Decided> {
  const results: Decided[] = [];
  for (let from = 0; from < choices.length; from += BATCH_SIZE)
    results.push(await act(choices.slice(from, from + BATCH_SIZE)));
  const [done, refused] = [results.flatMap((each) => each.done), results.flatMap((each) => each.refused)];
  const early = new Set(refused.filter(({ code }) => code === "broken-link" && results.length > 1).map(({ id }) => id));
  const stillPublished = results.flatMap((each) => each.stillPublished ?? []);
  if (early.size === 0) return { done, refused, ...(stillPublished.length > 0 && { stillPublished }) };
  const again = await act(choices.filter(({ id }) => early.has(id)));
  return { done: [...done, ...again.done], refused: [...refused.filter(({ id }) => !early.has(id)), ...again.refused] };
}

/** Goes round the tasks until nothing moves, since a record waits for those of other tasks that it links to. */
async function publishAll(review: Review, folder: StateFolder): Promise<Published> {
  const total: Published = { published: [], returned: [], unpublished: [], delayed: [] };
  for (let hasAdvanced = true; hasAdvanced;) {
    hasAdvanced = false;
    for (const task of await tasksWithApprovals(review)) {
      if (total.delayed.some((delay) => delay.task === task)) continue;
      const result = await publishTask(review, folder, task);
      total.published = total.published.concat(result.published);
      total.returned = total.returned.concat(result.returned);
      total.unpublished = total.unpublished.concat(result.unpublished);
      if (result.delay !== undefined) total.delayed.push({ task, message: result.delay });
      hasAdvanced ||= result.hasAdvanced;
    }
  }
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

async function publishTask(review: Review, folder: StateFolder, id: string): Promise<Publication> {
  try {
    const task = await loadReviewedTask(review, id);
    return await withEquipment(folder, task, NEVER, (equipment) => publishApproved(review, equipment));
  } catch (error) {
    const delay = messageOf(error);
    await noteDelay(review, id, delay);
    return { published: [], returned: [], unpublished: [], hasAdvanced: false, delay };
  }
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
