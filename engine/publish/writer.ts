import type { Acknowledgement, Changes, Collision, Job } from "../contracts/run-store.ts";
import { type PublishContext, Publisher } from "./publisher.ts";

export type Tally = Pick<Acknowledgement, "counts" | "problems">;

/**
 * Does all the writing of a run's pages: it commits their changes, hands out jobs and publishes records. It has a thread
 * of its own where it can, so its methods take and give only plain data.
 */
export class Writer {
  readonly #publishers: Publisher[];
  #isLive = false;

  constructor(
    private readonly context: PublishContext,
    onPublished: (tally: Tally) => void,
  ) {
    this.#publishers = context.plan.blocks.map(
      (block, index) =>
        new Publisher(context, block, index === 0 ? context.sinks : [], ({ counts, problems }) =>
          onPublished({ counts, problems }),
        ),
    );
  }

  async commit(changes: Changes): Promise<Collision[]> {
    const collisions = await this.context.state.commit(changes);
    for (const publisher of this.#publishers)
      publisher.expect(changes.records.filter(({ block }) => block === publisher.block.id).length);
    return collisions;
  }

  /** Gives nothing while a database is so far behind that fetching should pause. */
  async claim(limit: number, perHost: number, busy: ReadonlyMap<string, number>): Promise<Job[] | undefined> {
    const { state } = this.context;
    const isBehind =
      this.#isLive &&
      (this.#publishers.some(({ isBacklogged }) => isBacklogged) || (await state.shared?.isBacklogged()));
    return isBehind ? undefined : state.claim(limit, perHost, busy);
  }

  /** Publishes records as they come, until `finish` is called and none is left. */
  async publishLive(): Promise<void> {
    this.#isLive = true;
    await Promise.all(this.#publishers.map((publisher) => publisher.run().catch(this.context.fail)));
  }

  finish(): void {
    for (const publisher of this.#publishers) publisher.finish();
  }

  /** Publishes what waits. `hasDrifted` is for a run that has failed its drift check under `ondrift="hold"`. */
  async drain(hasDrifted = false): Promise<void> {
    for (const publisher of this.#publishers) {
      publisher.hasDrifted = hasDrifted;
      await publisher.drain();
    }
  }
}
