// Calls between a process and its child, or between threads, in both directions.
import { type BirpcReturn, createBirpc } from "birpc";
import { type Diagnostic, RuleError } from "../../rdf/diagnostic.ts";
import {
  ConflictError,
  messageOf,
  NotFoundError,
  PageError,
  SluiceError,
  TransientError,
  UnavailableError,
  UsageError,
} from "../errors.ts";

/** What a child offers. It performs one operation at a time. */
export interface ChildFunctions {
  perform(module: string, name: string, input: unknown): Promise<unknown>;
  cancel(): void;
}

export interface ParentFunctions {
  hear(event: string, detail: unknown): void;
}

/** An error would lose its class and its code on the way. */
export interface PackedError {
  name: string;
  message: string;
  code?: string;
  stack?: string;
  diagnostics?: Diagnostic[];
}

/** Each stands before the one that it extends. */
const CLASSES: Record<string, typeof SluiceError> = {
  NotFoundError,
  ConflictError,
  UsageError,
  TransientError,
  PageError,
  UnavailableError,
};

export function openChannel<Remote extends object, Local extends object>(
  local: Local,
  port: { post: (message: object) => void; on: (listener: (message: unknown) => void) => void },
): BirpcReturn<Remote, Local> {
  return createBirpc<Remote, Local>(local, {
    ...port,
    timeout: -1,
    // birpc carries a call's error as `e`.
    serialize: (message: { e?: unknown }) => (message.e ? { ...message, e: pack(message.e) } : message),
    deserialize: (message: { e?: PackedError }) => (message.e ? { ...message, e: unpack(message.e) } : message),
  });
}

export function pack(error: unknown): PackedError {
  if (error instanceof RuleError) return { name: error.name, message: "", diagnostics: error.diagnostics };
  if (error instanceof SluiceError) {
    const [name = ""] = Object.entries(CLASSES).find(([, Class]) => error instanceof Class) ?? [];
    return { name, message: error.message, code: error.code };
  }
  return { name: "Error", message: messageOf(error), stack: (error as Partial<Error>).stack };
}

export function unpack({ name, message, code, stack, diagnostics }: PackedError): Error {
  if (diagnostics) return new RuleError(diagnostics);
  if (code === undefined) return Object.assign(new Error(message), { stack });
  return new (CLASSES[name] ?? SluiceError)(code, message);
}
