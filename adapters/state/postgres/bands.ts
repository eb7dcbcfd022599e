// pg-boss orders a queue by priority alone, and its groups find the next host's job by reading past every job of the
// busy hosts, so a claim would cost as much as the queue is long. Instead each host has a band of the priorities, and a
// fetch within a band is one descent of the index. HostQueues that hash to the same band queue behind one another.
import { digestOf } from "../../../engine/values.ts";

/** Two hosts in one band take twice as long as the rest, so nearly all of a priority's 31 bits go to the bands. */
export const BANDS = 2 ** 17;
export const BAND_WIDTH = 2 ** 14;
const RANKS_PER_PRIORITY = 250;

/** Jobs that talk to no host have band 0 to themselves. */
export function bandOf(host: string): number {
  return host === "" ? 0 : 1 + (parseInt(digestOf(host).slice(0, 8), 16) % (BANDS - 1));
}

export function rankOf(priority: number): number {
  return Math.max(0, Math.min(BAND_WIDTH - 1, Math.round(priority * RANKS_PER_PRIORITY)));
}

export function rangeOf(band: number): { minPriority: number; maxPriority: number } {
  return { minPriority: band * BAND_WIDTH, maxPriority: (band + 1) * BAND_WIDTH - 1 };
}
