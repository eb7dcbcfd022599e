// What jobs note about the pages of a list that has `until="known"`, for the run's end to turn into coverage.
import type { Changes } from "../contracts/run-store.ts";
import type { Ending, ListPage } from "../records/coverage.ts";
import type { WaitingPage, Series } from "../schedule/work.ts";

export const ENDED = "ended lists";

export type Met = ListPage["records"][number];

export interface Ended {
  series: string;
  list: string;
  filter: string;
  pages: number;
  ending: Ending;
}

export const waitingPageOf = (series: string, index: number): WaitingPage => ({ id: `${series} ${index}` });

export function meeting(gates: WaitingPage[], rowId: string, record: Met): Changes["barrierRows"] {
  return gates.map(({ id }) => ({ barrier: id, id: `${rowId} ${record.block}`, row: JSON.stringify(record) }));
}

/** Says that something below these pages of a list was not read. */
export function trouble(gates: WaitingPage[]): Changes["barrierRows"] {
  return gates.map(({ id }) => ({ barrier: id, id: "!", row: "null" }));
}

export function ending({ id, list }: Series, filter: string, pages: number, how: Ending): Changes["barrierRows"] {
  const ended = list && ({ series: id, list, filter, pages, ending: how } satisfies Ended);
  return ended ? [{ barrier: ENDED, id, row: JSON.stringify(ended) }] : [];
}
