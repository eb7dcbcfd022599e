import type { Changes, RunState } from "../contracts/run-store.ts";
import type { PageWork } from "../schedule/work.ts";
import { digestOf } from "../values.ts";

const SPACE = "unread pages 1";
const BARRIER = "unread pages";
/** A page that has been unread for this long, and in this many runs, is not expected back. */
const LASTING = { ms: 86_400_000, runs: 3 };

/** A page that a run asked for and did not get, though the site answered. */
export interface UnreadPage {
  key: string;
  url: string;
  filters: string[];
  kind: "gone" | "forbidden" | "suspect";
  /** It is a page of a `<page>`. */
  isOfSeries: boolean;
}

type Spell = {
  since: number;
  runs: number;
  lastRun: number;
  /** It was unread before any record was stored, or was a record of its own, so none lies behind it. */
  hidesNothing: boolean;
};

export const keyOfPage = ({ filters, url, token }: PageWork): string => digestOf([filters, url, token]);

/** Remembers for how long each page has been gone, forbidden or suspect. */
export class UnreadPages {
  private constructor(
    private readonly state: RunState,
    private readonly spells: Record<string, Spell | undefined>,
  ) {}

  static async open(state: RunState): Promise<UnreadPages> {
    return new UnreadPages(state, (await state.recall(SPACE)) as Record<string, Spell>);
  }

  static noting(page: UnreadPage): Partial<Changes> {
    return { barrierRows: [{ barrier: BARRIER, id: page.key, row: JSON.stringify(page) }] };
  }

  isLasting(key: string): boolean {
    const spell = this.spells[key];
    return spell !== undefined && spell.runs >= LASTING.runs && this.state.run.startedAt - spell.since >= LASTING.ms;
  }

  /** Whether stored records may lie behind it, of which the run can say nothing. */
  mayHideRecords(key: string): boolean {
    return !this.isLasting(key) && !this.spells[key]?.hidesNothing;
  }

  async all(): Promise<UnreadPage[]> {
    return (await this.state.barrierRows(BARRIER)).map((row) => JSON.parse(row) as UnreadPage);
  }

  /** What the next run is to know. A page's time counts only while the other pages of its filter are well. */
  memoryAfter(
    pages: UnreadPage[],
    isWell: (page: UnreadPage) => boolean,
    hidesNothing: (page: UnreadPage) => boolean,
  ): Changes["memory"] {
    const { id, startedAt } = this.state.run;
    const memory = new Map<string, Spell | null>(Object.keys(this.spells).map((key) => [key, null]));
    for (const page of pages.filter((each) => each.kind !== "suspect" || isWell(each))) {
      const spell = this.spells[page.key] ?? { since: startedAt, runs: 0, lastRun: 0, hidesNothing: false };
      memory.set(page.key, {
        ...spell,
        runs: spell.runs + Number(spell.lastRun !== id),
        lastRun: id,
        hidesNothing: spell.hidesNothing || hidesNothing(page),
      });
    }
    return [...memory].map(([key, value]) => ({ space: SPACE, key, value }));
  }
}
