import { UnavailableError } from "../../engine/errors.ts";
import type { PreviewCache } from "./cache.ts";
import { isMedia, render, type Rendition, renditionKey } from "./renditions.ts";
import type { PreviewSettings } from "./settings.ts";

const MOST_WAITING = 16;
/** Long enough for everyone who is waiting to hear of a failure, and short enough to notice a newly installed program. */
const FAILURE_KEPT_MS = 30_000;

export interface Converted extends Rendition {
  /** The cache's. */
  key: string;
}

/** Makes renditions in bounded queues, each once however many ask, and keeps them. */
export class Converter {
  readonly #jobs = new Map<string, Promise<Rendition>>();
  /** One at a time of each, so that a film does not hold up a spreadsheet. */
  readonly #queues = { media: { length: 0, last: Promise.resolve() }, office: { length: 0, last: Promise.resolve() } };
  readonly #stop = new AbortController();

  constructor(private readonly cache: PreviewCache) {}

  /** Only what has been made already. */
  async find(file: string, settings: PreviewSettings): Promise<Converted | undefined> {
    const key = await renditionKey(file, settings);
    const rendition = (await this.cache.read(key)) as Rendition | undefined;
    return rendition && { ...rendition, key };
  }

  /** Throws an UnavailableError if the queue is full. */
  async convert(file: string, settings: PreviewSettings): Promise<Converted> {
    const key = await renditionKey(file, settings);
    const rendition = (await this.cache.read(key)) as Rendition | undefined;
    return { ...(rendition ?? (await (this.#jobs.get(key) ?? this.#enqueue(key, file, settings)))), key };
  }

  async close(): Promise<void> {
    this.#stop.abort(new UnavailableError("stopping", "the server is stopping"));
    await Promise.allSettled(this.#jobs.values());
  }

  #enqueue(key: string, file: string, settings: PreviewSettings): Promise<Rendition> {
    const queue = this.#queues[isMedia(file) ? "media" : "office"];
    if (queue.length > MOST_WAITING)
      throw new UnavailableError("busy", "too many files are waiting to be converted; try again in a while");
    const { signal } = this.#stop;
    const job = queue.last.then(async () => {
      signal.throwIfAborted();
      // It may have been finished between the caller's look and now.
      const made = (await this.cache.read(key)) as Rendition | undefined;
      return made ?? this.cache.write(key, (folder) => render(file, folder, settings, signal));
    });
    const forget = (): void => void this.#jobs.delete(key);
    this.#jobs.set(key, job);
    queue.length++;
    queue.last = job
      .then(forget, () => void setTimeout(forget, FAILURE_KEPT_MS).unref())
      .then(() => void queue.length--);
    return job;
  }
}
