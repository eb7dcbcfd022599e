import { expect, onTestFinished, test, vi } from "vitest";
import { indexOf, open } from "./support.ts";

const filled = (id, times, title = "plain") => ({ id, title, body: "river ".repeat(times) });
const scoresIn = (index) =>
  Object.fromEntries(index.search("river", { limit: 1000, snippets: false }).hits.map(({ id, score }) => [id, score]));

test("a very common word finds exactly what is there as the index changes, and its scores become exact again", async () => {
  const index = await indexOf(Array.from({ length: 250 }, (_, id) => filled(id, 100)));
  const exact = () => scoresIn(open(index.folder));
  expect(scoresIn(index)).toEqual(exact());

  await index.add([filled("once", 1), filled("titled", 1, "river"), filled("without", 0), filled(7, 0)]);
  index.remove(["8"]);
  const estimated = scoresIn(index);
  expect(Object.keys(estimated).sort()).toEqual(Object.keys(exact()).sort());
  expect(estimated.titled).toBeGreaterThan(estimated.once);
  expect(estimated.once).not.toBe(exact().once);

  vi.setSystemTime(Date.now() + 61_000);
  onTestFinished(() => void vi.useRealTimers());
  expect(scoresIn(index)).toEqual(exact());
});
