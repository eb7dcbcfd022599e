// Many rows at a time, into and out of the services' tables.

export interface Paged<Item> {
  items: Item[];
  /** The `after` of the next page. */
  next: number | null;
}

/** SQLite refuses an insert of more than 500 rows. */
export function* inChunks<Item>(items: Item[], size = 400): Generator<Item[]> {
  for (let from = 0; from < items.length; from += size) yield items.slice(from, from + size);
}

/** `rows` were read with a limit of one more, which tells whether another page follows. */
export function pageOf<Row, Item = Row>(
  rows: Row[],
  limit: number,
  placeOf: (row: Row) => number,
  toItem = (row: Row): Item => row as Row & Item,
): Paged<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit).map(toItem), next: last === undefined ? null : placeOf(last) };
}
