// Work that is too slow or too little trusted for the server's main thread. Each exported function of these modules
// takes one input and an AbortSignal. What it takes and gives must survive a structured clone.
import { packageFile } from "../../engine/package.ts";
import { type CallOptions, ProcessPool } from "../../engine/workers/process-pool.ts";
import { answerPool } from "../../engine/workers/process-protocol.ts";

const MODULES = {
  explain: () => import("./explain.ts"),
  init: () => import("./init.ts"),
  discovery: () => import("./discovery.ts"),
  previews: () => import("./previews.ts"),
};

type Area = keyof typeof MODULES;
type Exports<A extends Area> = Awaited<ReturnType<(typeof MODULES)[A]>>;
type InputOf<Operation> = Operation extends (input: infer Input, signal: AbortSignal) => unknown ? Input : never;
type ResultOf<Operation> = Operation extends (...args: never[]) => infer Result ? Awaited<Result> : never;

/** Calls operations in warm child processes. Errors keep their class. */
export class Operations {
  readonly #pool = new ProcessPool(packageFile("dist/app/sluice.js"), ["operations"]);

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

const shared = new WeakMap<object, Operations>();

/** The one pool of a server, which its explain part closes. */
export function operationsOf(server: object): Operations {
  const operations = shared.get(server) ?? new Operations();
  shared.set(server, operations);
  return operations;
}

/** The child's side. */
export function performOperations(): Promise<void> {
  return answerPool(async (request, signal) => {
    const { area, name, input } = request as { area: Area; name: string; input: unknown };
    const operations = (await MODULES[area]()) as Partial<Record<string, (...args: unknown[]) => unknown>>;
    return operations[name]?.(input, signal);
  });
}
