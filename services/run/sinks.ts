import type { StateFolder } from "../../adapters/state/state-folder.ts";
import type { RecordSink } from "../../engine/contracts/target.ts";
import type { Plan } from "../../rdf/plan.ts";
import type { DocumentsOf } from "../subscriptions/sink.ts";

/** What follows the first database of a task. Only a task that indexes loads the search. */
export async function openSinks(plan: Plan, folder: StateFolder): Promise<RecordSink[]> {
  if (!plan.filters.some(({ sink }) => sink)) return [subscriptionSink(plan, folder)];
  const { openIndexSink, entriesOf } = await import("./index-sink.ts");
  // The index comes first, so that a document can be found by the time that its webhook is called.
  return [await openIndexSink(folder), subscriptionSink(plan, folder, entriesOf)];
}

/** Loads nothing for a state that no server has used, since that can have no subscriptions. */
function subscriptionSink(plan: Plan, folder: StateFolder, documentsOf?: DocumentsOf): RecordSink {
  let sink: Promise<RecordSink> | undefined;
  async function open(): Promise<RecordSink> {
    const { SubscriptionSink } = await import("../subscriptions/sink.ts");
    const index = documentsOf && { folder: folder.path, documentsOf };
    return new SubscriptionSink({
      task: plan.id,
      db: await folder.openServices(),
      index,
    });
  }
  return {
    async accept(records) {
      if (!sink && !folder.hasServices) return;
      try {
        await (await (sink ??= open())).accept(records);
      } catch (error) {
        // A run waits for a database that it knows to be away or locked.
        const { troubleIn } = await import("../../adapters/database/failures.ts");
        throw (
          troubleIn(error, { dialect: folder.url === undefined ? "sqlite" : "postgres", location: folder.name }) ??
          error
        );
      }
    },
    close: async () => (await sink)?.close(),
  };
}
