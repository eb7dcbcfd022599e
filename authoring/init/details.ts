// What the pages behind a list's rows add to them.
import type { Element } from "domhandler";
import type { Values } from "../../engine/values.ts";
import type { OpenPage } from "../../filters/page/open-page.ts";
import { shareOf } from "../samples.ts";
import { childrenOf } from "../selectors/tree.ts";
import { jsonFields } from "./data-list.ts";
import { type DetailDraft, type Field, type KeyDraft, READERS, type Want } from "./draft.ts";
import { jsonOf } from "./find-list.ts";
import { furnitureIn } from "./furniture.ts";
import { htmlFields } from "./html-fields.ts";
import { isJunk } from "./junk.ts";
import { addKeys, meaningOf, nameOf } from "./keys.ts";
import type { Context } from "./slots.ts";
import { fillOf, present, shapeOfValues, usualWeight, weightOf } from "./values.ts";
import { fieldsShowing, fold, wantedKey } from "./wants.ts";

export interface DetailPage {
  page: OpenPage;
  /** The texts of the row that links to it. */
  known: string[];
  /** What the article and content classes make of it. */
  article: Values | undefined;
  content: Values | undefined;
}

const MIN_ARTICLE_WEIGHT = 150;
const SENTENCE = /[。！？]$|^(?:\S+\s+){7,}\S+[.!?]$/;
const BYLINE = /^(?:title|date|time|author|source|views|tags|updated|comments)$/;

const contextOf = ({ piece }: OpenPage): Context => ({ node: piece.anchor.node, parts: childrenOf(piece.anchor.node) });

function fieldsOf(pages: OpenPage[]): Field[] {
  const documents = pages.map(jsonOf);
  if (documents.every((json) => json !== undefined)) return jsonFields(documents);
  return htmlFields(pages.map(contextOf), (element: Element) => furnitureIn(element) >= 0.75);
}

export function wantedOnPages(want: Want, pages: OpenPage[], fields = fieldsOf(pages)): KeyDraft | undefined {
  return wantedKey(want, [...fields, ...fieldsShowing(want.text, pages.map(contextOf))]);
}

/** A field of a page has to say what it is. On a whole page much varies that is no part of the record. */
function tells(field: Field, pages: DetailPage[]): boolean {
  const isKnown =
    shareOf([...pages.entries()], ([at, { known }]) => known.includes(fold(field.values[at] ?? "\0"))) > 0.5;
  if (isKnown || fillOf(field) < 0.6 || field.kind === "link") return false;
  if (field.label) return !isJunk(field);
  const varies = new Set(present(field.values)).size > 1 || pages.length === 1;
  const isLink = field.elements?.some((element) => element?.name === "a");
  return (
    varies && (isLink ? meaningOf(field) !== undefined && meaningOf(field) !== "title" : nameOf(field) !== undefined)
  );
}

/** The class that suits most of the pages. Products and lists are left to selectors, which find more of their fields. */
function readerOf(pages: DetailPage[]): DetailDraft["reader"] {
  const isLong = (row: Values | undefined): boolean => weightOf(String(row?.body ?? "")) >= MIN_ARTICLE_WEIGHT;
  const isOtherText = ({ content }: DetailPage): boolean =>
    isLong(content) && /^(?:forum|documentation|service)$/.test(String(content?.kind));
  if (shareOf(pages, isOtherText) >= 0.6) return "content";
  return shareOf(pages, ({ article }) => isLong(article)) >= 0.6 ? "article" : undefined;
}

/** Nothing, if the pages add nothing. `listKeys` are those of the rows, whose ids are taken. */
export function studyDetails(pages: DetailPage[], wants: Want[], listKeys: KeyDraft[]): DetailDraft | undefined {
  const opened = pages.map(({ page }) => page);
  const all = fieldsOf(opened);
  const wanted = wants.flatMap((want) => wantedOnPages(want, opened, all) ?? []);
  const fields = all.filter((field) => tells(field, pages));
  // A sentence after "as follows:" is a part of the article, and no fact about it.
  const isProse = ({ values }: Field): boolean => shareOf(present(values), (value) => SENTENCE.test(value)) > 0.5;
  const facts = fields.filter((field) => field.label && !BYLINE.test(nameOf(field) ?? "") && !isProse(field));
  const isGoods = [...fields, ...listKeys.map(({ field }) => field)].some((field) => shapeOfValues(field) === "price");
  const reader = readerOf(pages);
  const classKeys = reader ? READERS[reader].keys : [];
  // The class would put a key of its own beside a wanted one of the list, and both would lose their plain names.
  const clashes = listKeys.some(({ id, isWanted }) => isWanted && classKeys.includes(id));
  const listIds = listKeys.map(({ id }) => id);
  if (reader && !isGoods && !clashes) return { reader, keys: addKeys(wanted, facts, [...listIds, ...classKeys]) };
  const isNew = (field: Field): boolean =>
    field.label !== undefined || !listIds.includes(nameOf(field) ?? "") || usualWeight(field) > 70;
  const described = fields
    .filter(isNew)
    .map((field) =>
      nameOf(field) === "summary" && !field.label && (listIds.includes("summary") || usualWeight(field) > 200)
        ? { ...field, hints: ["body"] }
        : field,
    );
  const keys = addKeys(wanted, described, listIds).filter(
    ({ id, field, isWanted }) => isWanted ?? field.label ?? !/\d$/.test(id),
  );
  return keys.length > 0 ? { keys } : undefined;
}
