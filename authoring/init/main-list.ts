// Chooses, among the sets of parallel elements on a page, the one that the page is about.
import type { Element } from "domhandler";
import { closest } from "../../filters/outline/boxes.ts";
import { type LeafBox, joinLeaves, type Leaf, type Outline, sizeOf } from "../../filters/outline/leaves.ts";
import { bestOf, shareOf, spread } from "../samples.ts";
import { meaningfulClasses } from "../selectors/names.ts";
import { findRowSets, type Row, type RowSet } from "../selectors/row-sets.ts";
import { neighbourOf } from "../selectors/tree.ts";
import type { Field } from "./draft.ts";
import { furnitureIn } from "./furniture.ts";
import { htmlFields } from "./html-fields.ts";
import { titleWorth } from "./keys.ts";
import type { Context } from "./slots.ts";
import { fillOf, hasDate, hasPrice, varietyOf, weightOf } from "./values.ts";
import { mentions, WANTED_FACTOR } from "./wants.ts";

export interface MainList extends RowSet {
  /** Three rows of a linked title and a price come to about 10, and a menu to about 2. */
  worth: number;
}

const FINALISTS = 14;
const SAMPLE = 24;
/** Beyond this much text a row is no better a record. */
const FULL_ROW = 250;
/** A longer list of the same kind has to be worth only this share of a part of it. */
const WHOLE_LIST_SHARE = 0.7;
const GROUP_NAME = /(?:day|month|group|section|row)s?$/i;

export function contextsOf(rows: Row[], { boxes }: Outline): Context[] {
  const boxOf = new Map(boxes.map((box) => [box.element, box]));
  const heads = new Set(rows.map(({ element }) => element));
  return rows.map(({ element, box, end }) => {
    const parts: Element[] = [element];
    for (
      let next = neighbourOf(element, "next");
      end > box.end && next && !heads.has(next);
      next = neighbourOf(next, "next")
    ) {
      if ((boxOf.get(next)?.first ?? 0) >= end) break;
      parts.push(next);
    }
    return { node: element, parts };
  });
}

class Judge {
  readonly #placeWorth = new Map<LeafBox, number>();

  constructor(private readonly outline: Outline) {
    for (const box of outline.boxes) {
      const above = box.parent ? (this.#placeWorth.get(box.parent) ?? 1) : 1;
      // What holds most of the page is no sidebar, whatever it is called.
      const isMost = sizeOf(box) > outline.leaves.length * 0.7;
      const own = 1 - (box.element ? furnitureIn(box.element) : 0) * (isMost ? 0.3 : 1);
      const isMain = box.tag === "main" || box.attributes.role === "main";
      this.#placeWorth.set(box, isMain ? 1.3 : Math.min(above, Math.max(0.08, above * own)));
    }
  }

  leavesOf({ first, end }: Row): Leaf[] {
    return this.outline.leaves.slice(first, Math.min(end, first + 200));
  }

  /** By what is quick to see: how much the rows say, how alike they are, and where they stand. */
  glance({ rows, likeness, strays, fields }: RowSet): number {
    const sample = spread(rows, SAMPLE).map((row) => {
      const leaves = this.leavesOf(row);
      const text = joinLeaves(leaves);
      const isIn = (tags: RegExp) => (leaf: Leaf) => closest(leaf.box, ({ tag }) => tags.test(tag), 4);
      return {
        row,
        text,
        weight: weightOf(text),
        // A line of a table is a record with or without a link.
        isLinked: leaves.some(isIn(/^a$/)) || (row.box.tag === "tr" && fields > 1),
        isAllLink: leaves.every(isIn(/^a$/)),
        isHeaded: leaves.some(isIn(/^(?:h\d|dt)$/)),
      };
    });
    const mass = sample.reduce(
      (sum, { row, weight }) =>
        sum +
        Math.sqrt(Math.min(weight, FULL_ROW)) *
          (this.#placeWorth.get(row.box) ?? 1) *
          (weight > 2500 || sizeOf(row) > 60 ? 0.4 : 1),
      0,
    );
    const facts = Math.max(
      this.#isUnderDays(rows) ? 0.8 : 0,
      shareOf(sample, ({ text }) => hasDate(text.slice(0, 600))),
      shareOf(sample, ({ text }) => hasPrice(text)),
    );
    const marks =
      (1 + facts) *
      (0.6 + 0.4 * shareOf(sample, ({ isLinked }) => isLinked)) *
      (1 + 0.3 * shareOf(sample, ({ isHeaded }) => isHeaded));
    const menuShare = shareOf(sample, ({ isAllLink, weight }) => isAllLink && weight < 25);
    const variety = new Set(sample.map(({ text }) => text)).size / sample.length;
    const richness = [0.15, 0.35, 0.7, 0.9][fields] ?? 1;
    const isProse = /^(?:p|code|em)$/.test(rows[0]?.box.tag ?? "");
    const isNamed = sample.every(({ row }) => meaningfulClasses(row.element).length > 0);
    // A day that has one event today may have two tomorrow.
    const mayBeGroups = GROUP_NAME.test(rows[0]?.box.attributes.class ?? "");
    // A cell, or a definition without its term, is mostly a part of a record.
    const areParts = /^(?:td|th|dd)$/.test(rows[0]?.box.tag ?? "");
    return (
      (mass / sample.length) *
      rows.length ** 0.8 *
      (rows.length === 2 ? 0.5 : 1) *
      likeness *
      (1 - strays * 0.8) *
      richness *
      marks *
      variety ** 0.5 *
      (1 - 0.5 * menuShare) *
      (areParts || (isProse && facts < 0.5) ? 0.5 : 1) *
      (mayBeGroups ? 0.9 : 1) *
      (isNamed ? 1.05 : 1)
    );
  }

  /** A record has one title. Rows with none are parts of records, and rows with several are groups of them. */
  study(rows: Row[]): number {
    const sample = spread(rows, SAMPLE);
    const fields = htmlFields(contextsOf(sample, this.outline));
    const title = bestOf(fields, titleWorth);
    if (!title) return 0.3;
    const titles = sample.map((row, at) => this.#countLike(title, at, row));
    const crowding = titles.reduce((sum, count) => sum + Math.max(1, count), 0) / titles.length;
    const links = fields.filter(({ kind }) => kind === "link").map((link) => fillOf(link) * varietyOf(link));
    return (
      ((0.4 + 0.6 * Math.min(1, titleWorth(title))) * fillOf(title) * (0.8 + 0.2 * Math.max(0, ...links))) /
      Math.min(crowding, 3) ** 1.3
    );
  }

  /** Whether the rows stand in groups, each with its date above it. */
  #isUnderDays(rows: Row[]): boolean {
    const gaps = rows
      .slice(0, 60)
      .map(({ first }, at) => this.outline.leaves.slice(Math.max(rows[at - 1]?.end ?? 0, first - 4), first));
    const filled = gaps.filter(({ length }) => length > 0);
    return (
      filled.length > 1 &&
      filled.length <= gaps.length * 0.85 &&
      shareOf(filled, (gap) => hasDate(joinLeaves(gap))) >= 0.6
    );
  }

  #countLike(title: Field, at: number, row: Row): number {
    const element = title.elements?.[at];
    const boxes = new Set(
      this.leavesOf(row).flatMap((leaf) => closest(leaf.box, ({ tag }) => tag === element?.name, 3) ?? []),
    );
    const own = [...boxes].find((box) => box.element === element);
    const isLike = (box: LeafBox): boolean =>
      box.path === own?.path &&
      box.column === own.column &&
      box.attributes.class === own.attributes.class &&
      box.parent?.attributes.class === own.parent?.attributes.class;
    // A subtitle may be set like the title, but it stands beside it and leads to the same page.
    const recordOf = (box: LeafBox): unknown =>
      closest(box, ({ tag }) => tag === "a", 2)?.attributes.href ?? box.parent;
    return title.prominence > 0 && !title.label ? new Set([...boxes].filter(isLike).map(recordOf)).size : 1;
  }
}

/** Rows that happen to be more alike than the rest of their list, such as those with a picture, are still only part of it. */
function worthAmong(list: MainList, all: MainList[]): number {
  const own = new Set(list.rows.map(({ element }) => element));
  const parts = all.filter(({ rows }) => rows.length < own.size && rows.every(({ element }) => own.has(element)));
  const classes = list.rows.map(({ element }) => meaningfulClasses(element));
  const isOneClass = classes[0]?.some((name) => classes.every((each) => each.includes(name)));
  if (list.strays > (isOneClass ? 0.3 : 0.05)) return list.worth;
  const best = Math.max(0, ...parts.map(({ worth }) => worth));
  return list.worth < best && list.worth >= best * WHOLE_LIST_SHARE ** (isOneClass ? 2 : 1)
    ? best * (1 + list.worth / best / 100)
    : list.worth;
}

/** The lists of a page, the likeliest first. One that holds the `examples` beats any that does not. */
export function rankLists(outline: Outline, examples: string[]): MainList[] {
  const judge = new Judge(outline);
  const steering = ({ rows, likeness, strays }: RowSet): number => {
    const texts = examples.length > 0 && likeness >= 0.4 ? rows.map((row) => joinLeaves(judge.leavesOf(row))) : [];
    // The example is among any wide enough set of links too.
    return (
      (1 + WANTED_FACTOR * (1 - strays) ** 4) **
      examples.filter((example) => texts.some((text) => mentions(text, example))).length
    );
  };
  const byWorth = (a: MainList, b: MainList): number => b.worth - a.worth;
  const finalists = findRowSets(outline)
    .map((set) => ({ ...set, worth: judge.glance(set) * steering(set) }))
    .sort(byWorth)
    .slice(0, FINALISTS)
    .map((list) => ({ ...list, worth: list.worth * judge.study(list.rows) }));
  return finalists.map((list) => ({ ...list, worth: worthAmong(list, finalists) })).sort(byWorth);
}
