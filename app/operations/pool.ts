import { packageFile } from "../../engine/package.ts";
import { type CallOptions, ProcessPool } from "../../engine/workers/process-pool.ts";
import type { Area, Exports } from "./modules.ts";

type InputOf<Operation> = Operation extends (input: infer Input, signal: AbortSignal) => unknown ? Input : never;
type ResultOf<Operation> = Operation extends (...args: never[]) => infer Result ? Awaited<Result> : never;

/** Calls operations in warm child processes. Errors keep their class. */
export class Operations {
  readonly #pool = new ProcessPool(packageFile("dist/app/operations/child.js"));

  call<A extends Area, Name extends keyof Exports<A>>(
    area: A,
    name: Name,
    input: InputOf<Exports<A>[Name]>,
    options: CallOptions,
  ): Promise<ResultOf<Exports<A>[Name]>> {
    return this.#pool.call({ area, name, input }, options) as Promise<ResultOf<Exports<A>[Name]>>;
  }

  close(): Promise<void> {
    return this.#pool.close();
  }
}
