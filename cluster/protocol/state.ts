import type { Member, Message } from "./messages.ts";

export const LEASE_MS = 2000;
/** How often the driver sends a tick. A node that has won an election tries for the lease on each. */
export const TICK_MS = 100;
/** Between heartbeats, and between looks at the lease. */
export const BEAT_MS = 500;
export const ANSWER_MS = 400;
/** Shorter than the lease, so that the election is over by the time that the lease is free. */
export const LEADER_SILENCE_MS = 1500;
/** Longer, since removing a member moves its shard of the index. */
export const MEMBER_SILENCE_MS = 3000;
/** A preferred node takes over only once it has been well for this long. */
export const STEADY_MS = 3000;

/** What the leader knows of a member's health. */
export interface Watch {
  until: number;
  /** Since when it has been able to lead without a break. */
  ableSince?: number;
}

/** Each role runs out at `until`. */
export type Role =
  | { name: "joining"; until: number }
  | { name: "following"; until: number; leader: string; revision: number }
  | { name: "asking"; until: number; asked: string; rest: string[] }
  | { name: "waiting"; until: number }
  | { name: "claiming"; until: number }
  | { name: "leading"; until: number; beatAt: number; revision: number; watches: Record<string, Watch> }
  | { name: "leaving"; until: number; asked: string; rest: string[] }
  | { name: "left"; until: number };

/** Times are those of the node's own monotonic clock. A step copies this object, and replaces what it holds. */
export interface Node {
  self: Member;
  /** The addresses that it was told to join. */
  seeds: string[];
  mayLead: boolean;
  role: Role;
  others: Member[];
  /** The latest lease that it knows of, and when it learnt that. */
  term: { epoch: number; hasEnded: boolean; learntAt: number };
  /** The last epoch that it gave up. The release may still be on its way, so it never leads in that one again. */
  resigned?: number;
  nextLookAt: number;
  /** It counts as able to reach the database until then. */
  connectedUntil: number;
}

export type LeaseRequest =
  { type: "look" } | { type: "take" } | { type: "renew"; epoch: number } | { type: "release"; epoch: number };

/** The lease after a request. It has no holder once it has expired or been released. */
export interface LeaseAnswer {
  epoch: number;
  holder?: string;
  /** This very request took or renewed it. */
  isGranted: boolean;
}

export type Event =
  | { type: "tick" }
  | { type: "message"; from: Member; message: Message }
  /** A connection to the node failed or broke. */
  | { type: "unreachable"; id: string }
  /** A request that fails has no event. */
  | ({ type: "lease"; askedAt: number } & LeaseAnswer)
  | { type: "configure"; priority: number; isDraining: boolean; mayLead: boolean }
  | { type: "call-election" }
  | { type: "leave" };

/** The node after an event, and what its driver must do. */
export interface Step {
  node: Node;
  now: number;
  send: { to: string; message: Message }[];
  lease: LeaseRequest[];
}

export function leaderOf({ role, self }: Node): string | undefined {
  return role.name === "leading" ? self.id : role.name === "following" ? role.leader : undefined;
}

export function isGoing({ role }: Node): boolean {
  return role.name === "leaving" || role.name === "left";
}

export function canLead({ node, now }: Step): boolean {
  return node.mayLead && now < node.connectedUntil && !isGoing(node);
}

export function send(step: Step, to: string, message: Message): void {
  if (to !== step.node.self.id) step.send.push({ to, message });
}

/** Adds members, or replaces what was known of them. */
export function learn({ node }: Step, members: Member[]): void {
  const news = members.filter(({ id }) => id !== node.self.id);
  node.others = [...node.others.filter(({ id }) => !news.some((member) => member.id === id)), ...news];
}

export function forget({ node }: Step, id: string): void {
  node.others = node.others.filter((member) => member.id !== id);
}
