import type * as z from "zod";
import { SluiceError } from "../../engine/errors.ts";
import { peerMessage } from "../node/peer-messages.ts";
import type { ShardLink } from "./shards/shard-set.ts";
import type { Shard } from "./shards/shard.ts";
import { answersTo, HOLDINGS, MEASURE, type SHARD_REQUEST, SLOT_LIST } from "./shard-schemas.ts";

/** A node that takes longer to say what it holds is left out of the query. */
const ROLL_CALL_MS = 1500;
const ANSWER_MS = 5000;

export type Ask = (id: string, request: object, timeoutMs: number) => Promise<unknown>;

export function ownLink(
  id: string,
  shard: Shard,
  reach: (sequence: number, waitMs: number) => Promise<void>,
): ShardLink {
  return {
    id,
    async holdings(sequence, waitMs) {
      const holdings = shard.holdings();
      if (holdings.sequence >= sequence && holdings.slots.length > 0) return holdings;
      await reach(sequence, waitMs);
      return shard.holdings();
    },
    answer: (questions) => Promise.resolve().then(() => shard.answer(questions)),
    measure: () => Promise.resolve().then(() => shard.measure()),
  };
}

/** An answer of the wrong shape counts as none, so that the query goes on without that node. */
export function socketLink(id: string, ask: Ask): ShardLink & { kept(): Promise<number[]> } {
  async function call<Result>(
    method: z.infer<typeof SHARD_REQUEST>["method"],
    args: unknown[],
    shape: z.ZodType<Result>,
    timeoutMs = ANSWER_MS,
  ): Promise<Result> {
    const answer = shape.safeParse(await ask(id, peerMessage("share", { method, args }), timeoutMs));
    if (answer.success) return answer.data;
    throw new SluiceError("bad-answer", `the node ${id} answered "${method}" in the wrong shape`);
  }
  return {
    id,
    holdings: (sequence, waitMs) => call("holdings", [sequence, waitMs], HOLDINGS, waitMs + ROLL_CALL_MS),
    answer: (asked) => call("answer", [asked], answersTo(asked.questions)),
    measure: () => call("measure", [], MEASURE),
    kept: () => call("kept", [], SLOT_LIST, ROLL_CALL_MS),
  };
}
