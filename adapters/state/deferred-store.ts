import type { RunStore } from "../../engine/contracts/run-store.ts";
import { once } from "../../engine/lazy.ts";

type Method = (...values: unknown[]) => Promise<unknown>;

/** Stands in for a store whose code is loaded at its first use. Every method of a store is asynchronous anyway. */
export function deferredStore(load: () => Promise<RunStore>): RunStore {
  const store = once(load);
  const methodOf =
    (name: keyof RunStore): Method =>
    async (...values) =>
      ((await store())[name] as Method).apply(await store(), values);
  // Anything with a `then` would be taken for a promise.
  return new Proxy({} as RunStore, {
    get: (_, name) => (name === "then" ? undefined : methodOf(name as keyof RunStore)),
  });
}
