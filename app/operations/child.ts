// The entry point of the processes that perform operations.
import { answerPool } from "../../engine/workers/process-protocol.ts";
import { type Area, loadArea } from "./modules.ts";

await answerPool(async (request, signal) => {
  const { area, name, input } = request as { area: Area; name: string; input: unknown };
  const operations = (await loadArea(area)) as Partial<Record<string, (...args: unknown[]) => unknown>>;
  return operations[name]?.(input, signal);
});
// The server has gone, and process.exit would wait for a worker thread that is stuck.
process.kill(process.pid, "SIGKILL");
