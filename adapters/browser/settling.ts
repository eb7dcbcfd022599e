import { pause } from "../../engine/waiting.ts";
import { type Frames, ignoreNavigation } from "./frames.ts";
import type { Router } from "./routing.ts";

/** How still a page must be: for how long, and which of its timers count as work under way. */
export interface Stillness {
  quietMs: number;
  timersUpToMs: number;
}

/** After a page has loaded. Its timers are not known to be about anything. */
export const LOADED: Stillness = { quietMs: 500, timersUpToMs: -1 };
/** After one screen of scrolling. */
export const PAINTED: Stillness = { quietMs: 0, timersUpToMs: 500 };
/** After an action. Longer timers mostly hide a message or give up a request. */
export const ANSWERED: Stillness = { quietMs: 120, timersUpToMs: 2000 };
/** Before it is believed that nothing more comes. */
export const ENDED: Stillness = { quietMs: 1500, timersUpToMs: 10_000 };

const POLL_MS = 25;
/** A page that polls its server, or never stops moving, is never still. */
const MAX_SETTLING_MS = 10_000;

/** Tells when a page has finished what it was doing. */
export class Settling {
  #startedAt = performance.now();
  #elements = 0;
  #changedAt = 0;
  readonly #maxMs: number;

  constructor(
    private readonly frames: Frames,
    private readonly router: Router,
    timeoutMs: number,
    private readonly signal: AbortSignal,
  ) {
    this.#maxMs = Math.min(MAX_SETTLING_MS, timeoutMs / 2);
  }

  /** An action has just been done. */
  restart(): void {
    this.#startedAt = performance.now();
  }

  async isStill({ quietMs, timersUpToMs }: Stillness): Promise<boolean> {
    const { router } = this;
    if (router.unrenderable) return true;
    const look = router.isNavigating ? undefined : await this.frames.look().catch(ignoreNavigation);
    if (!look || look.isLoading || router.isNavigating) return false;
    const now = performance.now();
    if (look.elements !== this.#elements) [this.#elements, this.#changedAt] = [look.elements, now];
    // An action's own request may be slow, or wait for its turn at the host.
    if (router.isAnswering) return false;
    if (now - Math.max(this.#startedAt, router.answeredAt) > this.#maxMs) return true;
    const hasTimer = look.timerMs !== null && look.timerMs <= timersUpToMs;
    if (router.isBusy || look.requests > 0 || hasTimer) return false;
    const activeAt = Math.max(this.#startedAt, router.lastActiveAt);
    // What still moves long after the last request is an animation.
    return now - Math.max(activeAt, Math.min(this.#changedAt, activeAt + timersUpToMs)) >= quietMs;
  }

  /** Gives the first answer that `find` has. */
  async until<Found>(find: () => Promise<Found | undefined | false>): Promise<Found> {
    // A page that is ready at once is not kept waiting, and a slow one is not asked all the time.
    for (let waitMs = 4; ; waitMs = Math.min(POLL_MS, waitMs * 2)) {
      const found = await find().catch(ignoreNavigation);
      if (found) return found;
      await pause(waitMs, this.signal);
    }
  }

  async untilStill(stillness: Stillness): Promise<void> {
    await this.until(() => this.isStill(stillness));
  }

  /** Waits for an action to show. Gives false if the page came to rest without that. */
  async untilShown(hasShown: () => Promise<boolean>): Promise<boolean> {
    const outcome = await this.until(async () => {
      if (!(await this.isStill(ANSWERED))) return undefined;
      const hasEnded = await this.isStill(ENDED);
      return this.router.unrenderable || (await hasShown()) ? "shown" : hasEnded && "ended";
    });
    return outcome === "shown";
  }
}
