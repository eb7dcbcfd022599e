import { Recorder } from "../../adapters/archive/recorder.ts";
import { Replay } from "../../adapters/archive/replay.ts";
import type { StateFolder } from "../../adapters/state/state-folder.ts";
import type { LoadedTask } from "../rules/load.ts";

export function openRecorder({ plan }: LoadedTask, folder: StateFolder, keepMs: number): Promise<Recorder> {
  return Recorder.open(plan, folder.archiveFolder(plan.id), keepMs);
}

/** The task as it runs on its archive, where asking again cannot help. */
export async function forReplay(task: LoadedTask, folder: StateFolder): Promise<LoadedTask> {
  const { plan } = task;
  const replay = await Replay.open(plan, folder.archiveFolder(plan.id));
  return { ...task, replay, plan: { ...plan, replayAt: replay.now, http: { ...plan.http, retries: 0 } } };
}
