import { once } from "node:events";
import { statSync } from "node:fs";
import path from "node:path";
import { StateFolder } from "../../../adapters/state/state-folder.ts";
import { UsageError } from "../../../engine/errors.ts";
import { translate } from "../../../messages/translate.ts";
import type { ServerOptions } from "../../server/server.ts";
import { print } from "../output.ts";
import { stopOnSignals } from "../signals.ts";

export type ServeOptions = ServerOptions & { state: string };

/** Serves until a signal asks it to stop. A second signal ends it at once, which loses nothing either. */
export async function serve(folder: string, options: ServeOptions): Promise<void> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError("no-folder", `${folder} is not a folder; name the folder that holds the rule files`);
  const signal = stopOnSignals();
  const state = new StateFolder(options.state, options.listen);
  const server = await (await import("../../server/server.ts")).startServer(path.resolve(folder), state, options);
  const { url, setupLink, log } = server;
  // One task's stray promise must not end the others.
  process.on("unhandledRejection", (error) => log.error({ err: error }, "a promise failed unheeded"));
  log.info({ url, folder }, "listening");
  // The link is a secret, so it is kept apart from the log.
  await print(translate(`Listening on ${url}\n${setupLink ? `Make the first admin at ${setupLink}\n` : ""}`));
  if (!signal.aborted) await once(signal, "abort");
  log.info({ signal: signal.reason as string }, "stopping");
  await server.stop();
  log.info("stopped");
}
