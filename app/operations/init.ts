import { type InitOptions, initRule } from "../../authoring/init/init.ts";
import type { WrittenRule } from "../../authoring/init/write-rule.ts";
import { SluiceError, UsageError } from "../../engine/errors.ts";

/** A page that cannot be read, or has no list, is no fault of the server's. */
export function write(options: InitOptions, signal: AbortSignal): Promise<WrittenRule> {
  return initRule(options, signal).catch((error: unknown) => {
    throw error instanceof SluiceError ? new UsageError(error.code, error.message) : error;
  });
}
