import type { Size } from "../../../search/query/bm25.ts";
import type { Answers } from "./answers.ts";
import type { Holdings, Question, Questions } from "./shard.ts";
import { slotOf, SLOTS } from "./slots.ts";

/** A node's shard, here or over a socket. Each call rejects if the node is dead or late. */
export interface ShardLink {
  id: string;
  /** Waits a while, if need be, for the shard to have the changes up to `sequence`. */
  holdings(sequence: number, waitMs: number): Promise<Holdings>;
  answer(questions: Questions): Promise<unknown[]>;
  measure(): Promise<{ words: number; bytes: number }>;
}

/** The state of the shared store that a query should see. */
export type Moment = { store: string; sequence: number };

class ShardFailure extends Error {
  constructor(
    readonly link: ShardLink,
    cause: unknown,
  ) {
    super(`the shard of ${link.id} did not answer`, { cause });
  }
}

interface Member {
  link: ShardLink;
  holdings: Holdings;
  slots: number[];
  queue: { question: Question; resolve(answer: unknown): void; reject(error: unknown): void }[];
}

const CATCH_UP_MS = 500;
/** Documents can be large, and a message has a limit. */
const DOCUMENTS_IN_A_REQUEST = 10;

/** The shards that answer one query. Each slot is given to one of them, so nothing is found twice while slots move. */
export class ShardSet {
  readonly whole: Size = { documents: 0, length: 0 };
  /** Some slot has no shard, or only one that lacks changes. */
  readonly isPartial: boolean;
  readonly #members: Member[];

  /** Without `now`, which the database gives, nothing shows that the shards are up to date. */
  private constructor(candidates: Member[], now: Moment | undefined) {
    const lag = ({ holdings }: Member): number => Math.max(0, (now?.sequence ?? Infinity) - holdings.sequence);
    // Every node comes to the same order, on which the order of equal scores depends.
    candidates.sort((a, b) => lag(a) - lag(b) || a.link.id.localeCompare(b.link.id));
    const unassigned = new Set(SLOTS);
    for (const member of candidates) member.slots = member.holdings.slots.filter((slot) => unassigned.delete(slot));
    this.#members = candidates.filter(({ slots }) => slots.length > 0);
    this.isPartial = unassigned.size > 0 || this.#members.some((member) => lag(member) > 0);
    for (const { holdings } of this.#members)
      for (const name of ["documents", "length"] as const) this.whole[name] += holdings[name];
  }

  /** Runs `work`, and again without any shard that fails it. */
  static async use<Result>(
    links: ShardLink[],
    now: Moment | undefined,
    work: (shardSet: ShardSet) => Promise<Result>,
  ): Promise<Result> {
    for (let left = links, moves = 0; ;) {
      const asked = await Promise.allSettled(
        left.map(async (link): Promise<Member> => {
          return { link, holdings: await link.holdings(now?.sequence ?? 0, CATCH_UP_MS), slots: [], queue: [] };
        }),
      );
      const members = asked
        .flatMap((one) => (one.status === "fulfilled" ? one.value : []))
        .filter(({ holdings }) => !now || holdings.store === now.store);
      try {
        return await work(new ShardSet(members, now));
      } catch (error) {
        if (!(error instanceof ShardFailure)) throw error;
        const hasMoved = (error.cause as { code?: string }).code === "moved" && moves++ < 2;
        left = members.map(({ link }) => link).filter((link) => hasMoved || link !== error.link);
      }
    }
  }

  get fields(): Set<string> {
    return new Set(this.#members.flatMap(({ holdings }) => holdings.fields));
  }

  /** Gives each shard's answer. Questions that are asked together travel together. */
  ask<Name extends keyof Answers>(
    name: Name,
    ...args: Parameters<Answers[Name]>
  ): Promise<ReturnType<Answers[Name]>[]> {
    const question = [name, ...args] as unknown as Question;
    const slot = question[0] === "document" ? slotOf(question[1]) : undefined;
    const members = this.#members.filter(({ slots }) => slot === undefined || slots.includes(slot));
    const answerOf = (member: Member): Promise<unknown> =>
      new Promise((resolve, reject) => {
        const waiting = member.queue.push({ question, resolve, reject });
        if (slot !== undefined && waiting >= DOCUMENTS_IN_A_REQUEST) void this.#send(member);
        else if (waiting === 1) queueMicrotask(() => void this.#send(member));
      });
    return Promise.all(members.map(answerOf)) as Promise<ReturnType<Answers[Name]>[]>;
  }

  measure(): Promise<{ words: number; bytes: number }[]> {
    return Promise.all(
      this.#members.map(({ link }) =>
        link.measure().catch((error: unknown) => Promise.reject(new ShardFailure(link, error))),
      ),
    );
  }

  async #send({ link, slots, queue }: Member): Promise<void> {
    const batch = queue.splice(0);
    if (batch.length === 0) return;
    try {
      const answers = await link.answer({ slots, whole: this.whole, questions: batch.map(({ question }) => question) });
      batch.forEach((asker, index) => asker.resolve(answers[index]));
    } catch (error) {
      for (const asker of batch) asker.reject(new ShardFailure(link, error));
    }
  }
}
