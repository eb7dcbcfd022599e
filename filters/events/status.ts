import type { Clue } from "./clue.ts";
import type { EventStatus } from "./found-event.ts";

/** A badge, or the same word set off at either end of a title: "CANCELLED: Hamlet", "Hamlet (abgesagt)". */
const notice = (words: string): RegExp =>
  new RegExp(
    String.raw`(?:^\P{L}*|[(（[【*:|–—-] ?)(?:(?:this )?(?:event|show|meeting) (?:is |has been )?)?(?:${words})(?:\P{L}*$| ?[)）\]】*:：!|–—-])`,
    "iu",
  );

const NOTICES: [EventStatus, RegExp][] = [
  ["cancelled", notice("cancell?ed|abgesagt|entfällt|fällt aus|annulée?|(?:演出|活[动動]|[讲講]座)?已?取消")],
  ["postponed", notice("postponed|verschoben|reportée?|(?:演出|活[动動]|[讲講]座)?已?延期")],
];

/** What the texts of one event say of its not taking place. Buttons are left out: 取消 also closes a dialogue. */
export function statusIn(clues: Clue[]): EventStatus | undefined {
  const texts = clues.filter(({ isProse, isChrome, text }) => !isProse && !isChrome && text !== "取消");
  return NOTICES.find(([, words]) => texts.some(({ text }) => words.test(text)))?.[0];
}
