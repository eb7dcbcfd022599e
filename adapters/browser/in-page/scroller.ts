import { plainTimeout } from "./activity.ts";
import { findAll, parentOf } from "./tree.ts";

/** Screens overlap, so that a row at the edge of one is whole on another. */
const PART_OF_A_SCREEN = 0.8;
/** A frame that is out of sight is not painted. */
const MAX_PAINT_MS = 100;

/** Scrolls a screen at a time, since a virtual list or a lazy row shows only what has come into view. */
export class Scroller {
  #box: Element | undefined;
  #goal = 0;

  /** Gives the number of rows, plus a little if there is anything to scroll. */
  aim(rows: Element[], named: Element | undefined): number {
    const box = (this.#box = boxAround(named ?? rows.at(-1)) ?? largestBox());
    this.#goal = box.scrollHeight - box.clientHeight;
    return rows.length + (this.#goal > 0 ? 0.5 : 0);
  }

  async advance(): Promise<boolean> {
    const box = this.#box ?? page();
    const isPage = box === page();
    if (!isPage) box.scrollIntoView({ block: "nearest", behavior: "instant" });
    const from = box.scrollTop;
    const screen = Math.min(box.clientHeight, innerHeight);
    box.scrollBy({ top: Math.max(1, screen * PART_OF_A_SCREEN), behavior: "instant" });
    const hasMoved = box.scrollTop !== from;
    // A list that is at its bottom already, or too short to scroll, must still hear of it.
    if (!hasMoved) (isPage ? document : box).dispatchEvent(new Event("scroll", { bubbles: isPage }));
    const isAhead = hasMoved && box.scrollTop < this.#goal - 1;
    await painted();
    await painted();
    return isAhead;
  }
}

const page = (): Element => document.scrollingElement ?? document.documentElement;

function painted(): Promise<unknown> {
  return new Promise((resolve) => {
    requestAnimationFrame(resolve);
    plainTimeout(resolve, MAX_PAINT_MS);
  });
}

function scrolls(element: Element): boolean {
  return element.scrollHeight > element.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(element).overflowY);
}

function boxAround(element: Element | undefined): Element | undefined {
  for (let box = element ?? null; box; box = parentOf(box)) if (scrolls(box)) return box;
  return page().scrollHeight > page().clientHeight + 1 ? page() : undefined;
}

function largestBox(): Element {
  const area = ({ clientWidth, clientHeight }: Element): number => clientWidth * clientHeight;
  return (
    findAll("*")
      .filter(scrolls)
      .sort((a, b) => area(b) - area(a))[0] ?? page()
  );
}
