import { expect, test } from "vitest";
import { deliver } from "../../../engine/run/delivery.ts";

test("the sinks get no record that the database refused, or has in a later version", async () => {
  const verdicts = { a: { status: "new" }, b: { status: "refused" }, c: { status: "unchanged", stale: true } };
  const accepted = [];
  const target = { publish: async () => Object.values(verdicts) };
  await deliver(Object.keys(verdicts), target, [{ accept: async (records) => void accepted.push(...records) }]);
  expect(accepted).toEqual(["a"]);
});
