// The contract of the script in in-page/, which runs in every frame before the page's own.
import type { Selector } from "../../rdf/plan.ts";

/** A frame at one moment. */
export interface Look {
  isLoading: boolean;
  /** The requests made since the last action whose answers the page has not taken yet. */
  requests: number;
  /** The shortest delay among the timers that were set since the last action, and are still to fire. */
  timerMs: number | null;
  elements: number;
}

/** What a frame shows, as far as it tells whether an action brought something. */
export interface Content {
  /** Its text, links and pictures: how much of them, and a digest. */
  size: number;
  digest: number;
  /** The rows that it has now, a digest of them, and how many it has had in all. */
  rows: number;
  rowsDigest: number;
  rowsSeen: number;
}

/** When rows that have gone are kept: never, if they were scrolled away, or also if a click replaced them. */
export type Keeping = "none" | "scrolled" | "replaced";

/** `Node` is an element, which the caller knows only by a handle. */
export interface Probe<Node = unknown> {
  look(): Look;
  /** It is unsure of a selector that may cross into a shadow root, or that is no standard CSS. */
  has(css: string): "loading" | "yes" | "no" | "unsure";
  /** What the page has under way by now is its background, and no answer to the action that follows. */
  beginAction(): void;
  content(rows: Selector | undefined, keeping: Keeping): Content;
  /** Chooses what to scroll, and takes its present bottom as the goal. Gives how much says that the list is there. */
  aimScroll(rows: Selector | undefined, element?: Node): number;
  /** Scrolls by at most one screen. Gives whether the goal is still ahead. */
  scrollOn(): Promise<boolean>;
  isDisabled(element: Node): boolean;
  /** Null if it is too long. A framed page gives only its body. The content of each of `frames` is a `frameMark`. */
  markup(options: { frames: Node[]; isFramed: boolean; maxLength: number }): string | null;
  /** Ends the page's loading and its timers. Gives false if it is to forget what it stored, and cannot. */
  stop(forgets: boolean): boolean;
}

/** The name of the probe among the page's globals. */
export const PROBE = "__sluice";

/** The text of the comment that stands for a frame's content. */
export const frameMark = (index: number): string => `sluice-frame ${index}`;
