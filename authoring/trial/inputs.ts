import type { Page } from "../../engine/contracts/fetcher.ts";
import type { Clock } from "../../engine/time.ts";
import type { Values } from "../../engine/values.ts";
import type { Piece } from "../../filters/keys/piece.ts";
import { divideIntoRows } from "../../filters/keys/rows.ts";
import { capturedBy } from "../../filters/page/browser-notes.ts";
import { readable } from "../../filters/page/extractor.ts";
import { OpenPage } from "../../filters/page/open-page.ts";
import { RowMaker } from "../../filters/page/row-maker.ts";
import { filterOf, type FilterPlan, type Plan } from "../../rdf/plan.ts";
import type { Visit } from "./trial.ts";

/** A page, with what else a filter had when it read it. */
export interface Specimen {
  page: Page;
  /** The address that was asked for, where that is known and matters. */
  asked?: string;
  /** The filters that read the page itself. Those below them read their keys' text. */
  readers: string[];
  ancestors: Record<string, Values>;
  now: number;
}

/** A page on which a filter worked, with the rows that it gave. */
export interface GoodSpecimen extends Specimen {
  rows: Values[];
}

export function specimenOf({ extraction: { source, filters, ancestors, now } }: Visit): Specimen | undefined {
  return source.kind === "page" ? { page: source, readers: filters, ancestors, now } : undefined;
}

/** A page that is open in this thread, so that its parts can be studied and keys tried on it. */
export class Workpiece {
  readonly page: OpenPage;
  readonly clock: Clock;

  constructor(
    private readonly plan: Plan,
    readonly specimen: Specimen,
  ) {
    const { page, readers, now } = specimen;
    const charset = page.charset ?? filterOf(plan, readers[0] ?? "").request.charset;
    this.page = new OpenPage({ ...page, charset, maxBytes: plan.http.maxBytes });
    this.clock = { now, timezone: plan.timezone, localZone: plan.localZone };
  }

  makerFor(filter: FilterPlan): RowMaker {
    return new RowMaker(filter, this.page, this.clock, this.specimen.ancestors, () => undefined);
  }

  /** What a filter reads here: the page, or the source behind a key. None where that takes a class to know. */
  inputsOf(filter: FilterPlan): Piece[] {
    if (this.specimen.readers.includes(filter.id)) return capturedBy(filter, this.page) ?? [this.page.piece];
    return filter.inputs.flatMap((input) => {
      const parent = input.kind === "key" && input.use !== "fetch" ? filterOf(this.plan, input.filter) : undefined;
      if (input.kind !== "key" || !parent || parent.class) return [];
      const drafts = this.inputsOf(parent).flatMap((piece) =>
        this.makerFor(parent).fromKeys(divideIntoRows(parent, piece)),
      );
      return drafts
        .flatMap(({ pieces }) => pieces[input.key] ?? [])
        .filter(({ source }) => source.trim())
        .map(readable);
    });
  }
}
