// What passes between a ProcessPool and its processes.
import { type Diagnostic, RuleError } from "../../rdf/diagnostic.ts";
import { ConflictError, messageOf, NotFoundError, SluiceError, UsageError } from "../errors.ts";

export type Order = { kind: "call"; request: unknown } | { kind: "cancel" };
export type Outcome = { result: unknown } | { error: PackedError };

/** An error would lose its class and its code on the way. */
interface PackedError {
  name: string;
  message: string;
  code?: string;
  stack?: string;
  diagnostics?: Diagnostic[];
}

const CLASSES: Partial<Record<string, typeof SluiceError>> = { UsageError, NotFoundError, ConflictError };

function pack(error: unknown): PackedError {
  if (error instanceof RuleError) return { name: error.name, message: "", diagnostics: error.diagnostics };
  if (error instanceof SluiceError) return { name: error.name, message: error.message, code: error.code };
  return { name: "Error", message: messageOf(error), stack: (error as Partial<Error> | undefined)?.stack };
}

export function unpack({ name, message, code, stack, diagnostics }: PackedError): Error {
  if (diagnostics) return new RuleError(diagnostics);
  if (code === undefined) return Object.assign(new Error(message), { stack });
  return new (CLASSES[name] ?? SluiceError)(code, message);
}

/** Makes this process one of a pool's. Resolves when the pool has left. */
export function answerPool(perform: (request: unknown, signal: AbortSignal) => Promise<unknown>): Promise<void> {
  let stop = new AbortController();
  process.on("message", (order: Order) => {
    if (order.kind === "cancel") return stop.abort();
    stop = new AbortController();
    const send = (outcome: Outcome): void => void (process.connected && process.send?.(outcome));
    perform(order.request, stop.signal)
      .then((result) => send({ result }))
      .catch((error: unknown) => send({ error: pack(error) }));
  });
  return new Promise((resolve) => (process.connected ? process.once("disconnect", resolve) : resolve()));
}
