import { setTimeout as sleep } from "node:timers/promises";

/** Lets one loop sleep until there is something to do. A notice while it is awake is not lost. */
export class Notifier {
  #isNotified = false;
  #wake: (() => void) | undefined;

  readonly notify = (): void => {
    this.#isNotified = true;
    this.#wake?.();
  };

  async wait(atMostMs: number): Promise<void> {
    if (!this.#isNotified) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((wake) => (timer = setTimeout((this.#wake = wake), atMostMs)));
      clearTimeout(timer);
    }
    this.#isNotified = false;
  }
}

/** Waits, or throws the signal's own reason. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await sleep(ms, undefined, { signal }).catch(() => signal.throwIfAborted());
}

/** Runs the actions that share a key one after another. */
export class KeyedQueue {
  readonly #tails = new Map<string, Promise<void>>();

  /** Resolves, when it is the caller's turn, to the function that ends the turn. */
  async enter(key: string): Promise<() => void> {
    const before = this.#tails.get(key);
    let leave = (): void => undefined;
    const turn = new Promise<void>((resolve) => (leave = resolve));
    this.#tails.set(key, turn);
    await before;
    return () => {
      if (this.#tails.get(key) === turn) this.#tails.delete(key);
      leave();
    };
  }
}
