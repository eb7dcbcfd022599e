import { setImmediate as nextTurn } from "node:timers/promises";

/**
 * Makes one statement of the calls that come together, or while the last statement is under way. No call is answered
 * by a statement that began before it.
 */
export function batched<Item, Result>(send: (items: Item[]) => Promise<Result>): (item: Item) => Promise<Result> {
  let next: { items: Item[]; result: Promise<Result> } | undefined;
  let last: Promise<unknown> = Promise.resolve();
  return (item) => {
    if (!next) {
      const items: Item[] = [];
      const result = last.then(async () => {
        await nextTurn();
        next = undefined;
        return send(items);
      });
      next = { items, result };
      last = result.catch(() => undefined);
    }
    next.items.push(item);
    return next.result;
  };
}

/** A batched look-up by key. */
export function lookUp<Row extends { key: string }>(
  select: (keys: string[]) => Promise<Row[]>,
): (key: string) => Promise<Row | undefined> {
  const send = batched(
    async (keys: string[]) => new Map((await select([...new Set(keys)])).map((row) => [row.key, row])),
  );
  return async (key) => (await send(key)).get(key);
}
