import path from "node:path";
import { expect, test } from "vitest";
import { example, served } from "../../examples/support.ts";

test("the example stores both articles once, with their pages joined and the picture kept", async () => {
  const { dir, run, sqlite } = example("articles");
  const site = await served(path.join(dir, "site"));
  await run({ site });
  await run({ site });
  expect(sqlite("articles.db", "select * from articles order by date")).toMatchObject([
    {
      title: "清河步行桥建成开放",
      author: "林晓",
      source: "清河日报",
      date: "2026-02-03T09:30:00+08:00",
      body: expect.stringMatching(/^连接老城.*\n桥面.*\n为了.*\n东岸.*连通。$/),
      html: expect.stringMatching(/src="(?!http)[^"]+\.svg"/),
      keywords: expect.stringContaining("步行"),
    },
    {
      title: "Night ferry to run all summer",
      author: "Ann Lee",
      source: null,
      date: "2026-02-05",
      body: expect.stringMatching(/^The river ferry.*\nBoats.*ticket\.$/),
      keywords: "ferry, timetable",
    },
  ]);
});
