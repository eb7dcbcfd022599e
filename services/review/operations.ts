// The entry point of the processes in which a server publishes approved records and fetches sub-pages. Both run a
// rule's plug-ins and regexes, which may hang or crash.
import { StateFolder } from "../../adapters/state/state-folder.ts";
import type { ServedTask } from "../../engine/contracts/rule-version.ts";
import { answerPool } from "../../engine/workers/process-protocol.ts";
import { pinCode } from "../rules/plugin-code.ts";
import { loadReviewedTask } from "./open-desk.ts";
import { type Publication, publishApproved } from "./publishing.ts";
import { fetchSubpages } from "./subpages.ts";
import type { Subpage } from "./types.ts";
import { withEquipment } from "./with-equipment.ts";

export interface ReviewJob {
  state: { location: string; node?: string };
  /** By id if the server does not have it. */
  task: ServedTask | string;
  /** Without it, the job is to publish. */
  subpages?: Parameters<typeof fetchSubpages>[2];
}

async function perform({ state, task, subpages }: ReviewJob, signal: AbortSignal): Promise<Publication | Subpage[]> {
  pinCode(typeof task === "string" ? undefined : task.code);
  const folder = new StateFolder(state.location, state.node);
  const review = { db: await folder.openServices(), store: folder.openStore() };
  try {
    const loaded = typeof task === "string" ? await loadReviewedTask(review, task) : task;
    return await withEquipment<Publication | Subpage[]>(folder, loaded, signal, (equipment) =>
      subpages ? fetchSubpages(review, equipment, subpages) : publishApproved(review, equipment),
    );
  } finally {
    await review.db.destroy();
    await review.store.close();
  }
}

await answerPool((job, signal) => perform(job as ReviewJob, signal));
// The server has gone. Whatever was under way is taken up by the next.
process.kill(process.pid, "SIGKILL");
