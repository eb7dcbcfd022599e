import type { Values } from "../../engine/values.ts";
import type { KeyDraft } from "./draft.ts";

/** What changes while a record stays the same one. */
const CHANGING = /^(?:price|views|comments|rating|stock|status|position|updated|image|number)\d*$/;
const SESSION = /[;?&](?:jsessionid|phpsessid|sid|sessionid)=/i;

/** The fewest lasting keys that tell the rows apart. */
export function chooseHashcode(keys: KeyDraft[], rows: Values[]): string[] {
  const isFull = (id: string): boolean => rows.every((row) => (row[id] ?? null) !== null);
  const countBy = (ids: string[]): number => new Set(rows.map((row) => JSON.stringify(ids.map((id) => row[id])))).size;
  const isPassing = ({ id, field, settings }: KeyDraft): boolean =>
    CHANGING.test(id) ||
    (settings.type === "number" && id !== "id") ||
    field.values.some((value) => SESSION.test(value ?? "") || /\bago$|[钟时天]前$/.test(value ?? ""));
  const lasting = keys.filter((key) => !isPassing(key)).map(({ id }) => id);
  const usable = lasting.length > 0 ? lasting : keys.map(({ id }) => id);
  const most = countBy(usable);
  const single = ["id", "url", "sku", "code"].find((id) => usable.includes(id) && isFull(id) && countBy([id]) === most);
  if (single) return [single];
  const first =
    ["url", "title", "listTitle"].find((id) => usable.includes(id) && isFull(id)) ?? usable.find(isFull) ?? usable[0];
  // The same title will come again on another day, even if it has not on these pages.
  const chosen = [...new Set([first, ...usable.filter((id) => /^(?:date|listDate)$/.test(id))])].filter(
    (id) => id !== undefined,
  );
  const isEarly = (id: string): number => Number(/^(?:title|listTitle|url|time|place|group)$/.test(id));
  for (const id of usable.toSorted((a, b) => isEarly(b) - isEarly(a)))
    if (countBy([...chosen, id]) > countBy(chosen)) chosen.push(id);
  return chosen;
}
