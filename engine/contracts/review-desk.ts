import type { BlockPlan } from "../../rdf/plan.ts";
import type { RecordView } from "../records/record-view.ts";
import type { Page } from "./fetcher.ts";

/**
 * What becomes of a record that the desk has seen. `free`: the run may publish it. `published`: this version was
 * approved before, perhaps with edits.
 */
export type Fate = "free" | "waiting" | "published" | "rejected";

/** Records of one block, and what the desk may ask about them. */
export interface Arrival {
  run: number;
  /** Why they are to wait. Without a reason, only those wait that a person has edited. */
  reason: "review" | "drift" | undefined;
  records: RecordView[];
  /** The run's copy of a page, by a row's `page`. Its bytes are deflated. */
  copyOf(page: string): Promise<Page | undefined>;
}

/** Where one task's records wait for a person. */
export interface ReviewDesk {
  /** Resolves once those that wait are durable, with a fate for each. After a crash it is given the same ones again. */
  receive(block: BlockPlan, arrival: Arrival): Promise<Fate[]>;
  /** Publishes what was approved but is not published yet, as after a crash. */
  catchUp(): Promise<void>;
  close(): Promise<void>;
}
