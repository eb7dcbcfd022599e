import { CommanderError } from "commander";
import { explainAddon } from "../../adapters/state/sqlite-addon.ts";
import { messageOf, SluiceError, UsageError } from "../../engine/errors.ts";
import { translate } from "../../messages/translate.ts";
import { RuleError } from "../../rdf/diagnostic.ts";
import { say, show } from "./output.ts";

/** Tells the user of an error, and gives the exit status for it. */
export function report(thrown: unknown, prefix = ""): number {
  const error = explainAddon(thrown);
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (error instanceof RuleError) {
    const mistakes = error.diagnostics.filter(({ severity }) => severity === "error").length;
    say(`${error.message}\n\n${mistakes} ${mistakes === 1 ? "mistake" : "mistakes"}; nothing was run`);
    return 2;
  }
  const advice =
    error instanceof SluiceError ? "" : " (this is a fault in Sluicebox or a plug-in; SLUICE_DEBUG=1 shows where)";
  // The code is the same in every language, so it is what to search for.
  const code = error instanceof SluiceError ? ` [${error.code}]` : "";
  show(prefix + translate(`error: ${messageOf(error)}${advice}`) + code);
  if (process.env.SLUICE_DEBUG) console.error(error);
  return error instanceof UsageError ? 2 : 1;
}
