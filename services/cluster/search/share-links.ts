import type { ShareLink } from "../../../search/shares/panel.ts";
import type { Holdings, Share } from "../../../search/shares/share.ts";
import { peerMessage } from "../peer-messages.ts";

/** A node that takes longer to say what it holds is left out of the query. */
const ROLL_CALL_MS = 1500;
const ANSWER_MS = 5000;

export type Ask = (id: string, request: object, timeoutMs: number) => Promise<unknown>;

/** The methods that a `share` request may call. */
export const SHARE_METHODS = ["holdings", "answer", "measure", "kept"] as const;

export function ownLink(
  id: string,
  share: Share,
  reach: (sequence: number, waitMs: number) => Promise<void>,
): ShareLink {
  return {
    id,
    async holdings(sequence, waitMs) {
      const holdings = share.holdings();
      if (holdings.sequence >= sequence && holdings.slots.length > 0) return holdings;
      await reach(sequence, waitMs);
      return share.holdings();
    },
    answer: (questions) => Promise.resolve().then(() => share.answer(questions)),
    measure: () => Promise.resolve().then(() => share.measure()),
  };
}

export function socketLink(id: string, ask: Ask): ShareLink {
  const call = <Result>(method: string, args: unknown[], timeoutMs = ANSWER_MS): Promise<Result> =>
    ask(id, peerMessage("share", { method, args }), timeoutMs) as Promise<Result>;
  return {
    id,
    holdings: (sequence, waitMs) => call<Holdings>("holdings", [sequence, waitMs], waitMs + ROLL_CALL_MS),
    answer: (questions) => call("answer", [questions]),
    measure: () => call("measure", []),
  };
}
