// What a node does while it has no leader.
import { byRank } from "./messages.ts";
import { ANSWER_MS, BEAT_MS, LEASE_MS, send, type Step } from "./state.ts";

/** The winner may have to sit out the whole of the last leader's lease. */
const CLAIM_MS = LEASE_MS + BEAT_MS;

export function join(step: Step): void {
  const { node, now } = step;
  node.role = { name: "joining", until: now + ANSWER_MS };
  for (const id of new Set([...node.seeds, ...node.others.map((member) => member.id)]))
    send(step, id, { type: "join" });
}

/** Asks the nodes of higher rank, other than one that is known to be dead. */
export function callElection(step: Step, dead?: string): void {
  const { self, others } = step.node;
  const higher = others.filter((member) => member.id !== dead && byRank(member, self) < 0).sort(byRank);
  askNext(
    step,
    higher.map(({ id }) => id),
  );
}

export function askNext(step: Step, [asked, ...rest]: string[]): void {
  if (asked === undefined) return claim(step);
  step.node.role = { name: "asking", until: step.now + ANSWER_MS, asked, rest };
  send(step, asked, { type: "ask" });
}

/** It has won the election, but leads only once it has the lease. */
export function claim({ node, now }: Step): void {
  node.role = { name: "claiming", until: now + CLAIM_MS };
  node.nextLookAt = now;
}

export function awaitWinner({ node, now }: Step): void {
  node.role = { name: "waiting", until: now + CLAIM_MS };
}

/** Tells the leader, or failing that the best of the others, which then holds the election. */
export function leave(step: Step, leader?: string): void {
  const ranked = step.node.others.toSorted(byRank).map(({ id }) => id);
  tellNext(step, leader === undefined ? ranked : [leader, ...ranked.filter((id) => id !== leader)]);
}

export function tellNext(step: Step, [asked, ...rest]: string[]): void {
  if (asked === undefined) return void (step.node.role = { name: "left", until: Infinity });
  step.node.role = { name: "leaving", until: step.now + ANSWER_MS, asked, rest };
  send(step, asked, { type: "leave" });
}
