import type { Politeness } from "../http/politeness.ts";
import { takeoverMs } from "../process-settings.ts";
import { SqliteHosts } from "./sqlite-hosts.ts";
import type { StateFolder } from "./state-folder.ts";

/**
 * Makes a process keep to each host's limits together with the others that do so in a state. What it gives is to be
 * called after the politeness has closed.
 */
export async function shareHosts(politeness: Politeness, folder: StateFolder): Promise<() => Promise<void>> {
  if (folder.url === undefined) {
    const ledger = new SqliteHosts(folder.hostsFolder, takeoverMs());
    await politeness.share(ledger);
    return () => Promise.resolve(ledger.close());
  }
  const store = folder.openStore();
  try {
    const lease = await store.lease("(trials)", { isVisitor: true });
    if (lease.shared) await politeness.share(lease.shared.hosts);
    return () => lease.release().finally(() => store.close());
  } catch (error) {
    await store.close();
    throw error;
  }
}
