import { expect, test } from "vitest";
import { messageSchema } from "../../cluster/protocol/messages.ts";
import { searchRequestIn } from "../../cluster/search/requests.ts";
import { socketLink } from "../../cluster/search/shard-links.ts";

const referral = (...ids) => ({ type: "referral", members: ids.map((id) => ({ id, priority: 0, isDraining: false })) });

test.each([
  [["10.0.0.1:7400", "[::1]:7400", "node-2.example:7400"], true],
  [["a:1", "a:1"], false],
  [["a\0:1"], false],
  [["\ud800:1"], false],
  [["7400"], false],
])("the members %j are taken: %s", (ids, isTaken) => {
  expect(messageSchema.safeParse(referral(...ids)).success).toBe(isTaken);
});

const HOLDINGS = { store: "s", slots: [1], sequence: 1, documents: 1, length: 1, fields: [] };
const asking = (...questions) => [{ slots: [1], whole: HOLDINGS, questions }];

test.each([
  ["holdings", [0, 0], HOLDINGS, undefined],
  ["holdings", [0, 0], HOLDINGS, { ...HOLDINGS, slots: "x" }],
  ["answer", asking(["countOf", "a"], ["countOf", "b"]), [1, 2], [1]],
  ["answer", asking(["rank", {}]), [{ total: 0, best: [] }], [{ total: 1, best: [null] }]],
  ["measure", [], { words: 1, bytes: 1 }, null],
  ["kept", [], [1], {}],
])("a shard's %s in the wrong shape counts as no answer", async (method, args, sound, wrong) => {
  const answering = (answer) => socketLink("a:1", () => Promise.resolve(answer))[method](...args);
  expect(await answering(sound)).toEqual(sound);
  await expect(answering(wrong)).rejects.toMatchObject({ code: "bad-answer" });
});

test.each([
  ["holdings", [1, 500], [1, "x"]],
  ["answer", asking(["withKey", "pinyin", "a"]), asking(["withKey", "count", "a"])],
  ["answer", asking(["countOf", "a"]), asking(["valueOf", "a"])],
  ["answer", asking(["count", { kind: "or", operands: [] }, "full"]), asking(["count", { kind: "or" }, "full"])],
  ["answer", asking(["hasAll", [["a"]], "full"]), asking(["hasAll", [["\0"]], "full"])],
  ["answer", asking(), []],
])("a shard is asked for its %s with %j, and not with %j", (method, sound, wrong) => {
  const read = (args) => searchRequestIn({ type: "share", version: 1, method, args });
  expect(read(sound)).toMatchObject({ method });
  expect(() => read(wrong)).toThrow(expect.objectContaining({ code: "bad-request" }));
});
