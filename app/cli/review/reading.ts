import { codeOf } from "../../../engine/errors.ts";
import { countItems, listItems, listLog, showItem } from "../../../services/review/queue.ts";
import { related, type Search } from "../../../services/review/relatives.ts";
import type { Status } from "../../../services/review/types.ts";
import { searchIds } from "../../../services/search/ids.ts";
import { plural } from "../../../services/text.ts";
import { print, printJson, say } from "../output.ts";
import { describeItems, describeLog, describeRecord, describeRelatives } from "./describe.ts";
import { filterOf, type FilterOptions, type ReviewOptions, withReview } from "./with-review.ts";

export function list(
  options: ReviewOptions & FilterOptions & { status: Status; after?: number; limit: number },
): Promise<void> {
  return withReview(options, async (review) => {
    const { status, after, limit } = options;
    const page = await listItems(review, { ...(await filterOf(review, options)), status, after, limit });
    if (options.json) return printJson(page);
    if (page.items.length > 0) await print(describeItems(page.items));
    else say(`there is no such ${status} record`);
    if (page.next !== null) say(`there are more: add --after ${page.next}`);
    const approved = (await countItems(review)).reduce((total, counts) => total + counts.approved, 0);
    if (approved > 0) say(`not published yet: ${plural(approved, "approved record")}; try "sluice review publish"`);
  });
}

export function show(id: number, options: ReviewOptions): Promise<void> {
  return withReview(options, async (review) => {
    const record = await showItem(review, id);
    await (options.json ? printJson(record) : print(describeRecord(record)));
  });
}

export function offer(id: number, words: string[], options: ReviewOptions): Promise<void> {
  return withReview(options, async (review) => {
    const found = await related(review, id, words.join(" "), searchIn(options));
    if (options.json) return printJson(found);
    const text =
      describeRelatives("sub-pages", found.subpages) +
      describeRelatives("from the same run", found.sameRun) +
      describeRelatives("published", found.published);
    if (text) await print(text.trimStart());
    else say("nothing is found; try other words");
  });
}

export function log(
  record: number | undefined,
  options: ReviewOptions & { after?: number; limit: number },
): Promise<void> {
  return withReview(options, async (review) => {
    const page = await listLog(review, { record, after: options.after, limit: options.limit });
    if (options.json) return printJson(page);
    await print(describeLog(page.items));
    if (page.next !== null) say(`there are more: add --after ${page.next}`);
  });
}

function searchIn(options: ReviewOptions): Search {
  return async (query, limit) => {
    const { withIndex } = await import("../search/with-index.ts");
    let ids: string[] = [];
    await withIndex(options, "existing", async (index) => void (ids = await searchIds(index, query, limit))).catch(
      (error: unknown) => {
        if (codeOf(error) !== "no-index") throw error;
      },
    );
    return ids;
  };
}
