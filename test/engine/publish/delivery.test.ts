import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { RecordView } from "../../../engine/records/record-view.ts";
import { publish } from "../../../engine/publish/delivery.ts";

test("the sinks get no record that the database refused or has in a later version, and no news of one that it knew", async () => {
  const verdicts = {
    a: { status: "new" },
    b: { status: "refused" },
    c: { status: "unchanged", stale: true },
    d: { status: "unchanged" },
  };
  const records = Object.keys(verdicts).map(
    (hashcode) => new RecordView({}, { id: "items" }, { lineage: [], branches: {} }, { hashcode }),
  );
  const accepted = [];
  const route = {
    store: { publishedRecords: async () => [] },
    target: { publish: async () => Object.values(verdicts) },
    sinks: [{ accept: async (taken) => void accepted.push(...taken) }],
  };
  let acceptedBeforeAcknowledging;
  const acknowledge = async () => void (acceptedBeforeAcknowledging = accepted.length);
  await publish(Readable.from([{ records, route, acknowledge }]));
  expect(acceptedBeforeAcknowledging).toBe(2);
  expect(accepted.map(({ record, news }) => [record.hashcode, news])).toEqual([
    ["a", "new"],
    ["d", undefined],
  ]);
});
