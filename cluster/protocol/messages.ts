import * as z from "zod";

/** Others connect to it, and the lease stores it, which a NUL or half a character would stop from being renewed. */
const id = z
  .string()
  .max(300)
  .regex(/^[^\p{C}\s]+:\d{1,5}$/u);

export const memberSchema = z.object({ id, priority: z.number().int(), isDraining: z.boolean() });
const members = z
  .array(memberSchema)
  .max(1000)
  .refine((list) => new Set(list.map((member) => member.id)).size === list.length);

export const messageSchema = z.discriminatedUnion("type", [
  /** Registers with the leader. Any other node answers with a referral. */
  z.object({ type: z.literal("join") }),
  z.object({ type: z.literal("referral"), leader: id.optional(), members }),
  /** The leader's announcement, member list and heartbeat, all in one. `revision` rises with each change of the list. */
  z.object({ type: z.literal("lead"), epoch: z.number().int(), revision: z.number().int(), members }),
  /** Answers a heartbeat. */
  z.object({ type: z.literal("alive"), canLead: z.boolean() }),
  /** To the leader. To any other node it also says that the leader is gone. */
  z.object({ type: z.literal("leave") }),
  z.object({ type: z.literal("farewell") }),
  /** The leader is gone: will you lead? */
  z.object({ type: z.literal("ask") }),
  z.object({ type: z.literal("answer") }),
  /** Tells the leader of a member that could not be reached. */
  z.object({ type: z.literal("suspect"), id }),
  /** Asks the leader of this epoch to step down for an election. */
  z.object({ type: z.literal("elect"), epoch: z.number().int() }),
]);

/** A node as the others know it. Its id is the address at which they reach it. */
export type Member = z.infer<typeof memberSchema>;
export type Message = z.infer<typeof messageSchema>;

/** Sorts the preferred leader first. A draining node leads only if no other can. */
export function byRank(a: Member, b: Member): number {
  return Number(a.isDraining) - Number(b.isDraining) || b.priority - a.priority || (a.id < b.id ? -1 : +(a.id > b.id));
}
