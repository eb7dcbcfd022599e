import { packageFile } from "../../engine/package.ts";
import { WorkerPool } from "../../engine/workers/worker-pool.ts";
import { WriterThread } from "../../engine/workers/writer-thread.ts";

/** The threads that a process's runs share. Each starts when first asked for, since publishing a record needs none. */
export class Threads {
  #workers: WorkerPool | undefined;
  #writer: WriterThread | undefined;

  workers(): WorkerPool {
    return (this.#workers ??= new WorkerPool(packageFile("dist/app/worker.js")));
  }

  writer(): WriterThread {
    return (this.#writer ??= new WriterThread(packageFile("dist/app/write-worker.js")));
  }

  async close(): Promise<void> {
    const started = [this.#workers, this.#writer];
    this.#workers = this.#writer = undefined;
    await Promise.all(started.flatMap((each) => each?.close() ?? []));
  }
}
