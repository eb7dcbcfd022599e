import { FieldError, UsageError } from "../../engine/errors.ts";
import { flatten } from "../../engine/records/record-view.ts";
import { asList, asText, type Value } from "../../engine/values.ts";
import type { FlatColumn } from "../../rdf/plan.ts";
import { shorten } from "../text.ts";
import { blocksOf, cutBlocks } from "./blocks.ts";
import { change, expectStatus, transact } from "./changes.ts";
import { followerOf, renderingsOf } from "./dependent-fields.ts";
import { columnNamed, type Draft, headOf, keyOf, loadDraft, viewOf } from "./draft.ts";
import { type Around, toFieldValue } from "./field-values.ts";
import { recheckTwins } from "./near-duplicates.ts";
import { fitsPattern } from "./numerals.ts";
import { checkRef } from "./relatives.ts";
import { type Review, table } from "./tables.ts";
import type { Edit } from "./types.ts";

const MAX_LINKS = 200;
const QUOTED_BLOCKS = 10;
const QUOTED_LENGTH = 60;

/** Makes all of an edit or none of it, and checks the record for duplicates again. */
export async function editItem(review: Review, id: number, edit: Edit, by: string): Promise<void> {
  const added = await Promise.all((edit.link ?? []).map((ref) => checkRef(review, ref)));
  if (added.includes(String(id))) throw new UsageError("bad-link", "a record cannot be linked to itself");
  await transact(review, async (tx) => {
    const draft = await loadDraft(tx.db, id);
    await expectStatus(tx.db, draft.item, ["pending"], edit.version);
    const notes = [...editFields(draft, edit), ...editLinks(draft, added, edit.unlink ?? [])];
    if (notes.length === 0) return;
    const record = viewOf(draft);
    if (record.identity.every((value) => asList(value).length === 0))
      throw new UsageError("null-hashcode", "the edit would leave the record's hashcode empty; give it a value");
    const { edits, links } = draft;
    await table(tx.db, "contents")
      .where({ item: id })
      .update({ edits: JSON.stringify(edits), links: JSON.stringify(links) });
    const columns = { ...headOf(record), is_edited: Math.sign(Object.keys(edits).length + links.length) };
    await change(tx, draft.item, columns, { by, action: "edit", detail: notes.join("; ") });
    await recheckTwins(tx.db, id, record);
  });
}

/** Gives what it did, for the log. */
function editFields(draft: Draft, { set = {}, cut = {}, reset = [] }: Edit): string[] {
  const { form, source, item } = draft;
  const { columns, timezone } = form.layout;
  const [originals, values] = [flatten(columns, source), viewOf(draft).values];
  const notes: string[] = [];
  const put = (column: FlatColumn, value: Value, note: string): void => {
    const isSame = (other: Value = null): boolean => JSON.stringify(value) === JSON.stringify(other);
    if (isSame(values[column.name])) return;
    values[column.name] = value;
    const others = Object.entries(draft.edits).filter(([key]) => key !== keyOf(column));
    draft.edits = Object.fromEntries(isSame(originals[column.name]) ? others : [...others, [keyOf(column), value]]);
    notes.push(note);
  };

  // Cuts come first, since their numbers are those of the version that the person saw.
  const seen = { ...values };
  const cuts = new Map(Object.entries(cut).map(([name, numbers]) => [columnNamed(form, name), numbers]));
  const typed = new Map(Object.entries(set).map(([name, value]) => [columnNamed(form, name), value]));
  for (const [column, numbers] of cuts) {
    const content = seen[column.name];
    if (typeof content !== "string")
      throw new UsageError("unknown-block", `the field "${column.name}" has no content to cut`);
    const rest = cutBlocks(content, column.type, numbers);
    const blocks = blocksOf(content, column.type);
    const gone = [...new Set(numbers)].flatMap((number) => blocks[number - 1] ?? []);
    const quoted = gone.slice(0, QUOTED_BLOCKS).map(({ text, html }) => quote(text || html));
    if (gone.length > QUOTED_BLOCKS) quoted.push(`and ${gone.length - QUOTED_BLOCKS} more`);
    put(column, rest, `cut from ${column.name}: ${quoted.join(", ")}`);
  }
  for (const [column, text] of typed) {
    const around = { clock: { now: Date.now(), timezone }, url: item.url, original: originals[column.name] ?? null };
    const value = readTyped(column, text, around);
    put(column, value, `set ${column.name}: ${quote(values[column.name])} → ${quote(value)}`);
  }
  const edited = { ...values };
  for (const column of columns.filter(({ name }) => edited[name] !== seen[name])) {
    const follow = followerOf(form, column, seen, edited[column.name] ?? null);
    // Someone who has typed in two fields may have made one change in both.
    for (const other of columns.filter((each) => each !== column && !(typed.has(each) && typed.has(column))))
      put(other, follow(other, values[other.name] ?? null), `${other.name} follows ${column.name}`);
  }
  for (const column of reset.map((name) => columnNamed(form, name)))
    for (const each of [column, ...renderingsOf(form, column, originals)].filter((one) => !typed.has(one)))
      put(each, originals[each.name] ?? null, `reset ${each.name}`);
  return notes;
}

function readTyped(column: FlatColumn, typed: Value, around: Around): Value {
  const isJsonList = column.array && typeof typed === "string" && typed.trimStart().startsWith("[");
  const texts = isJsonList ? [] : asList(typed).flatMap((each) => (typeof each === "string" ? each.split("\n") : []));
  const slip = texts.find((text) => !fitsPattern(column, text));
  if (slip !== undefined)
    throw new FieldError(
      "bad-value",
      `the field "${column.name}" takes a number, which ${quote(slip)} is not`,
      column.name,
    );
  try {
    return toFieldValue(column, typed, around);
  } catch (error) {
    throw error instanceof UsageError ? new FieldError(error.code, error.message, column.name) : error;
  }
}

function editLinks(draft: Draft, added: string[], removed: string[]): string[] {
  const unknown = removed.find((ref) => !draft.links.includes(ref));
  if (unknown !== undefined) throw new UsageError("bad-link", `record ${draft.item.id} has no link to "${unknown}"`);
  const fresh = [...new Set(added)].filter((ref) => !draft.links.includes(ref));
  draft.links = [...draft.links.filter((ref) => !removed.includes(ref)), ...fresh];
  if (draft.links.length > MAX_LINKS) throw new UsageError("bad-link", `a record can have at most ${MAX_LINKS} links`);
  return [...fresh.map((ref) => `link ${ref}`), ...removed.map((ref) => `unlink ${ref}`)];
}

function quote(value: Value | undefined): string {
  return JSON.stringify(shorten(asText(value), QUOTED_LENGTH));
}
