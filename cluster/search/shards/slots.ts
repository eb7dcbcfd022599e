import { hash } from "node:crypto";

/** Documents are placed, and move between nodes, by slot. A slot is stored with its document: never change this. */
export const SLOTS = Array.from({ length: 256 }, (_, slot) => slot);

export function slotOf(id: string): number {
  return Number.parseInt(hash("sha256", id).slice(0, 2), 16);
}

/**
 * The node that each slot belongs to, by rendezvous hashing: when a node comes or goes, only its own slots move. A
 * draining node has none, unless all are draining.
 */
export function ownersOfSlots(members: { id: string; isDraining: boolean }[]): string[] {
  const willing = members.filter(({ isDraining }) => !isDraining);
  const ids = (willing.length > 0 ? willing : members).map(({ id }) => id);
  return SLOTS.map((slot) => {
    const bids = ids.map((id) => ({ id, bid: hash("sha256", `${slot} ${id}`) }));
    return bids.reduce((best, next) => (next.bid > best.bid ? next : best)).id;
  });
}
