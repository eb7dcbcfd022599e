import * as z from "zod";

/** The query parameters of every long list. */
export const paging = {
  after: z.coerce.number().int().min(0).optional().describe("The `next` of the page before"),
  limit: z.coerce.number().int().min(1).max(1000).default(50),
};

const next = z.number().int().nullable().describe("The `after` of the next page. Null on the last");

export function pageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; next: typeof next }> {
  return z.object({ items: z.array(item), next });
}

/** Makes a page of rows that were read with one more than the limit, which tells whether there is another. */
export function cutPage<Row>(
  rows: Row[],
  limit: number,
  cursorOf: (row: Row) => number,
): { items: Row[]; next: number | null } {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, next: last !== undefined && rows.length > limit ? cursorOf(last) : null };
}
