// Which of a record's other fields follow the edit of one, and how.
import { asList, type Scalar, type Value, type Values } from "../../engine/values.ts";
import type { FlatColumn } from "../../rdf/plan.ts";
import { MAX_CONTENT_LENGTH } from "./blocks.ts";
import { type Form, isTitle } from "./draft.ts";
import { linesOf } from "./letters.ts";
import {
  type Content,
  type ContentEdit,
  cutPassages,
  goneAddresses,
  isRendering,
  mirrored,
  withoutPassages,
} from "./mirror.ts";

const KEYWORDS = /^(keywords|关键词)$/i;

export function contentOf({ type }: Pick<FlatColumn, "type">, value: Value | undefined): Content | undefined {
  if (typeof value !== "string" || value.length > MAX_CONTENT_LENGTH) return undefined;
  if (type === "raw") return { source: value, format: /<[a-z][^<>]*>/i.test(value) ? "html" : "text" };
  return type === "text" || type === "html" || type === "markdown" ? { source: value, format: type } : undefined;
}

/** The other fields that hold a field's content in another form. */
export function renderingsOf(form: Form, column: FlatColumn, values: Values): FlatColumn[] {
  const content = contentOf(column, values[column.name]);
  return form.layout.columns.filter((other) => {
    const candidate = other === column || isTitle(other.id) ? undefined : contentOf(other, values[other.name]);
    return content && candidate && isRendering(content, candidate);
  });
}

/** Gives what becomes of each other field's value, now that one has gone from what was `seen` to `value`. */
export function followerOf(
  form: Form,
  column: FlatColumn,
  seen: Values,
  value: Value,
): (other: FlatColumn, value: Value) => Value {
  const content = contentOf(column, seen[column.name]);
  const after = value === null ? "" : contentOf(column, value)?.source;
  if (!content || after === undefined || isTitle(column.id)) return (_, unchanged) => unchanged;
  const edit: ContentEdit = { before: content.source, after, format: content.format };
  const renderings = renderingsOf(form, column, seen);
  const isStory = content.format !== "text" || renderings.length > 0 || content.source.includes("\n");
  const [passages, addresses] = [cutPassages(edit), goneAddresses(edit)];
  const follow = (other: FlatColumn, item: Scalar): Scalar => {
    if (other.type === "url" || other.type === "file") return other.array && addresses.has(String(item)) ? null : item;
    const quoting = contentOf(other, item);
    if (!quoting) return item;
    if (renderings.includes(other)) return mirrored(edit, quoting);
    // A title often stands in the body too, and is cut from there for that very reason.
    if (isTitle(other.id) || (!isStory && !quotes(quoting, content))) return item;
    if (!KEYWORDS.test(other.id)) return withoutPassages(quoting, passages);
    return isStory ? remainingKeywords(quoting.source, edit) : item;
  };
  return (other, current) => {
    if (!Array.isArray(current)) return follow(other, current);
    const items = asList(current).flatMap((item) => follow(other, item) ?? []);
    return items.length > 0 ? items : null;
  };
}

/** A summary quotes the body, and not the body its summary. */
function quotes(other: Content, content: Content): boolean {
  return other.source.length < content.source.length;
}

function remainingKeywords(keywords: string, { before, after, format }: ContentEdit): string | null {
  const [was = "", is = ""] = [before, after].map((source) => linesOf(source, format).join("\n").toLowerCase());
  const all = keywords.split(/\s*[,，;；]\s*/);
  const kept = all.filter((word) => is.includes(word.toLowerCase()) || !was.includes(word.toLowerCase()));
  return kept.length === all.length ? keywords : kept.join(", ") || null;
}
