// Decisions on any number of records at once.
import type { StateAddress } from "../../adapters/state/state-folder.ts";
import { messageOf } from "../../engine/errors.ts";
import { noteDelay, tasksWithApprovals } from "./approvals.ts";
import { publishTask } from "./operations.ts";
import type { Publication } from "./publishing.ts";
import { listItems, type QueueFilter } from "./queue.ts";
import type { Review } from "./tables.ts";
import type { Choice, Decided } from "./types.ts";

const BATCH_SIZE = 500;

export type Published = Pick<Publication, "published" | "returned" | "unpublished"> & {
  delayed: { task: string; message: string }[];
};

export async function everyMatch(review: Review, filter: Omit<QueueFilter, "limit">): Promise<Choice[]> {
  const choices: Choice[] = [];
  for (let isLast = false; !isLast;) {
    const { items, next } = await listItems(review, { ...filter, after: choices.at(-1)?.id, limit: BATCH_SIZE });
    choices.push(...items.map(({ id, version }) => ({ id, version })));
    isLast = next === null;
  }
  return choices;
}

/** Those that link to a record of a later batch get a second turn, all together. */
export async function inBatches(choices: Choice[], act: (batch: Choice[]) => Promise<Decided>): Promise<Decided> {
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
export async function publishAll(review: Review, state: StateAddress, signal: AbortSignal): Promise<Published> {
  const total: Published = { published: [], returned: [], unpublished: [], delayed: [] };
  for (let hasAdvanced = true; hasAdvanced;) {
    hasAdvanced = false;
    for (const task of await tasksWithApprovals(review)) {
      if (total.delayed.some((delay) => delay.task === task)) continue;
      const result = await publishTask({ state, task }, signal).catch(async (error: unknown): Promise<Publication> => {
        const delay = messageOf(error);
        await noteDelay(review, task, delay);
        return { published: [], returned: [], unpublished: [], hasAdvanced: false, delay };
      });
      total.published = total.published.concat(result.published);
      total.returned = total.returned.concat(result.returned);
      total.unpublished = total.unpublished.concat(result.unpublished);
      if (result.delay !== undefined) total.delayed.push({ task, message: result.delay });
      hasAdvanced ||= result.hasAdvanced;
    }
  }
  return total;
}
