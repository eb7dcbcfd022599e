import type { Size } from "../../../search/query/bm25.ts";
import type { Answers } from "./answers.ts";
import type { Holdings, Question, Questions } from "./share.ts";
import { slotOf, SLOTS } from "./slots.ts";

/** A node's share, here or over a socket. Each call rejects if the node is dead or late. */
export interface ShareLink {
  id: string;
  /** Waits a while, if need be, for the share to have the changes up to `sequence`. */
  holdings(sequence: number, waitMs: number): Promise<Holdings>;
  answer(questions: Questions): Promise<unknown[]>;
  measure(): Promise<{ words: number; bytes: number }>;
}

/** The state of the shared store that a query should see. */
export type Moment = { store: string; sequence: number };

class ShareFailure extends Error {
  constructor(
    readonly link: ShareLink,
    cause: unknown,
  ) {
    super(`the share of ${link.id} did not answer`, { cause });
  }
}

interface Seat {
  link: ShareLink;
  holdings: Holdings;
  slots: number[];
  queue: { question: Question; resolve(answer: unknown): void; reject(error: unknown): void }[];
}

const CATCH_UP_MS = 500;
/** Documents can be large, and a message has a limit. */
const DOCUMENTS_IN_A_REQUEST = 10;

/** The shares that answer one query. Each slot is given to one of them, so nothing is found twice while slots move. */
export class Panel {
  readonly whole: Size = { documents: 0, length: 0 };
  /** Some slot has no share, or only one that lacks changes. */
  readonly isPartial: boolean;
  readonly #seats: Seat[];

  /** Without `now`, which the database gives, nothing shows that the shares are up to date. */
  private constructor(candidates: Seat[], now: Moment | undefined) {
    const lag = ({ holdings }: Seat): number => Math.max(0, (now?.sequence ?? Infinity) - holdings.sequence);
    // Every node comes to the same order, on which the order of equal scores depends.
    candidates.sort((a, b) => lag(a) - lag(b) || a.link.id.localeCompare(b.link.id));
    const unseated = new Set(SLOTS);
    for (const seat of candidates) seat.slots = seat.holdings.slots.filter((slot) => unseated.delete(slot));
    this.#seats = candidates.filter(({ slots }) => slots.length > 0);
    this.isPartial = unseated.size > 0 || this.#seats.some((seat) => lag(seat) > 0);
    for (const { holdings } of this.#seats)
      for (const name of ["documents", "length"] as const) this.whole[name] += holdings[name];
  }

  /** Runs `work`, and again without any share that fails it. */
  static async convene<Result>(
    links: ShareLink[],
    now: Moment | undefined,
    work: (panel: Panel) => Promise<Result>,
  ): Promise<Result> {
    for (let left = links, moves = 0; ;) {
      const asked = await Promise.allSettled(
        left.map(async (link): Promise<Seat> => {
          return { link, holdings: await link.holdings(now?.sequence ?? 0, CATCH_UP_MS), slots: [], queue: [] };
        }),
      );
      const seats = asked
        .flatMap((one) => (one.status === "fulfilled" ? one.value : []))
        .filter(({ holdings }) => !now || holdings.store === now.store);
      try {
        return await work(new Panel(seats, now));
      } catch (error) {
        if (!(error instanceof ShareFailure)) throw error;
        const hasMoved = (error.cause as { code?: string }).code === "moved" && moves++ < 2;
        left = seats.map(({ link }) => link).filter((link) => hasMoved || link !== error.link);
      }
    }
  }

  get fields(): Set<string> {
    return new Set(this.#seats.flatMap(({ holdings }) => holdings.fields));
  }

  /** Gives each share's answer. Questions that are asked together travel together. */
  ask<Name extends keyof Answers>(
    name: Name,
    ...args: Parameters<Answers[Name]>
  ): Promise<ReturnType<Answers[Name]>[]> {
    const question = [name, ...args] as unknown as Question;
    const slot = question[0] === "document" ? slotOf(question[1]) : undefined;
    const seats = this.#seats.filter(({ slots }) => slot === undefined || slots.includes(slot));
    const answerOf = (seat: Seat): Promise<unknown> =>
      new Promise((resolve, reject) => {
        const waiting = seat.queue.push({ question, resolve, reject });
        if (slot !== undefined && waiting >= DOCUMENTS_IN_A_REQUEST) void this.#send(seat);
        else if (waiting === 1) queueMicrotask(() => void this.#send(seat));
      });
    return Promise.all(seats.map(answerOf)) as Promise<ReturnType<Answers[Name]>[]>;
  }

  measure(): Promise<{ words: number; bytes: number }[]> {
    return Promise.all(
      this.#seats.map(({ link }) =>
        link.measure().catch((error: unknown) => Promise.reject(new ShareFailure(link, error))),
      ),
    );
  }

  async #send({ link, slots, queue }: Seat): Promise<void> {
    const batch = queue.splice(0);
    if (batch.length === 0) return;
    try {
      const answers = await link.answer({ slots, whole: this.whole, questions: batch.map(({ question }) => question) });
      batch.forEach((asker, index) => asker.resolve(answers[index]));
    } catch (error) {
      for (const asker of batch) asker.reject(new ShareFailure(link, error));
    }
  }
}
