import type { Logger } from "pino";
import { messageOf } from "../engine/errors.ts";
import { Notifier } from "../engine/waiting.ts";

/** Takes a step now and then, and whenever it is woken. A step that fails is logged, once while it fails alike. */
export class Loop {
  readonly #notifier = new Notifier();
  readonly wake = this.#notifier.notify;
  #running: Promise<void> | undefined;
  #isStopped = false;

  constructor(
    private readonly name: string,
    private readonly log: Logger,
    private readonly step: () => Promise<void>,
    private readonly intervalMs: () => number,
  ) {}

  start(): void {
    this.#running ??= this.#run();
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    this.wake();
    await this.#running;
  }

  async #run(): Promise<void> {
    let lastTrouble: string | undefined;
    while (!this.#isStopped) {
      try {
        await this.step();
        lastTrouble = undefined;
      } catch (error) {
        if (messageOf(error) !== lastTrouble) this.log.error({ err: error }, `${this.name} failed, and will try again`);
        lastTrouble = messageOf(error);
      }
      await this.#notifier.wait(this.intervalMs());
    }
  }
}
