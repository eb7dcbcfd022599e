import { holds, type Span, widest } from "../outline/boxes.ts";
import { commonBox, sizeOf } from "../outline/leaves.ts";
import { type PageRecord, shapeOf } from "../outline/runs.ts";
import { type Clue, headingOf, linkOf } from "./clue.ts";
import { type DatedRecord, dateRecords } from "./list-days.ts";
import type { EventPage } from "./page.ts";

/** How a name is marked up, wherever it stands. Empty if there is nothing to know it by. */
export function lookOf(clue: Clue): string {
  const box =
    headingOf(clue) ?? [clue.box, clue.box.parent].find((each) => each?.attributes.class && sizeOf(each) <= 2);
  return box ? shapeOf(box) : "";
}

/**
 * Adds to a run the records that are off its path: a featured event, or a sold-out one without a link. Their names look
 * like the run's. `lookalikes` has the page's possible names by look, and loses those that are tried.
 */
export function withStragglers(
  page: EventPage,
  run: DatedRecord[],
  lookalikes: Map<string, Clue[]>,
  isFree: (span: Span) => boolean,
): DatedRecord[] {
  const [head] = run as [DatedRecord];
  const look = lookOf(head.anchor);
  const names = (look ? (lookalikes.get(look) ?? []) : []).filter(({ box }) => isFree(box));
  lookalikes.delete(look);
  const firsts = names.filter(
    (name, at) => at === 0 || !headingOf(name) || headingOf(name) !== headingOf(names[at - 1] as Clue),
  );
  const most = 2 * run.reduce((size, record) => Math.max(size, sizeOf(record)), 0);
  const extras = firsts.map((anchor, at): PageRecord<Clue> => {
    const neighbours = [firsts[at - 1]?.index ?? -1, firsts[at + 1]?.index ?? -1];
    const box = widest(
      anchor.box,
      (above) => sizeOf(above) <= most && isFree(above) && !neighbours.some((index) => holds(above, index)),
    );
    return { anchor, box, first: box.first, end: box.end };
  });
  if (extras.length === 0) return run;
  const inOrder = <Each extends Span>(records: Each[]): Each[] => records.sort((a, b) => a.first - b.first);
  const parent = commonBox(head.anchor, run.at(-1)?.anchor.index ?? 0);
  const isExtra = new Set(firsts);
  const fits = ({ anchor, dayClue, isOwn, box }: DatedRecord): boolean => {
    const href = linkOf(anchor)?.attributes.href;
    const isAlike = isOwn === head.isOwn && shapeOf(dayClue.box) === shapeOf(head.dayClue.box);
    if (!isExtra.has(anchor) || !isAlike) return false;
    // Outside the list, a name without a link is that of the page's own event.
    return holds(parent, anchor.index)
      ? isOwn || box.tag === head.box.tag
      : isOwn && !!href && page.resolve(href) !== page.url;
  };
  return inOrder([...run, ...dateRecords(page, inOrder([...run, ...extras])).filter(fits)]);
}
