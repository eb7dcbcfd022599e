import { expect, test } from "vitest";
import { RecordView } from "../../../engine/records/record-view.ts";
import { deliver } from "../../../engine/run/delivery.ts";

test("the sinks get no record that the database refused or has in a later version, and no news of one that it knew", async () => {
  const verdicts = {
    a: { status: "new" },
    b: { status: "refused" },
    c: { status: "unchanged", stale: true },
    d: { status: "unchanged" },
  };
  const records = Object.keys(verdicts).map(
    (hashcode) => new RecordView({}, {}, { lineage: [], branches: {} }, { hashcode }),
  );
  const accepted = [];
  await deliver(records, {
    store: { publishedRecords: async () => [] },
    target: { publish: async () => Object.values(verdicts) },
    sinks: [{ accept: async (taken) => void accepted.push(...taken) }],
  });
  expect(accepted.map(({ record, news }) => [record.hashcode, news])).toEqual([
    ["a", "new"],
    ["d", undefined],
  ]);
});
