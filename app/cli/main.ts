import { Console } from "node:console";
import { refuseTooNewAddon } from "../../adapters/state/sqlite-addon.ts";
import { codeOf, SluiceError } from "../../engine/errors.ts";
import { languageOfLocale } from "../../messages/preferred-language.ts";
import { setLanguage } from "../../messages/translate.ts";
import { createProgram } from "./program.ts";
import { report } from "./report.ts";

export async function main(argv: string[]): Promise<void> {
  // Standard output carries data only, whatever a plug-in prints.
  globalThis.console = new Console(process.stderr);
  // A reader such as `head` may leave early, which is its right.
  for (const stream of [process.stdout, process.stderr])
    stream.on("error", (error: Error) => {
      if (codeOf(error) !== "EPIPE")
        process.exit(
          stream === process.stdout
            ? report(new SluiceError("output", `cannot write to standard output: ${error.message}`))
            : 1,
        );
    });
  process.on("uncaughtException", (error) => process.exit(report(error)));
  try {
    await setLanguage(languageOfLocale(process.env));
    refuseTooNewAddon();
    await createProgram().parseAsync(argv);
  } catch (error) {
    process.exitCode = report(error);
  }
  // A plug-in may have left a timer or a socket open.
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write("", flushed))),
  );
  process.exit();
}
