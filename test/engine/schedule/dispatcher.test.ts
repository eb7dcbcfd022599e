import { expect, test } from "vitest";
import { serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";

test("a list's next page is asked for before the items that came with its link", async () => {
  const asked = [];
  const pages = { "/1": '<li><a href="/a">a</a><li><a href="/b">b</a></li><a class="next" href="/2">next</a>' };
  const site = await serve({
    "*": ({ url }) => {
      asked.push(url);
      return pages[url] ?? "<h1>end</h1>";
    },
  });
  await workspace().run(
    `<task id="t"><http concurrency="1" robots="false"/>
      <filter id="list" in="${site.url}/1"><page css="a.next@href"/><rows css="li"/><key id="url" css="a@href"/></filter>
      <filter id="item" in="list.url"><key id="title" css="h1"/></filter></task>`,
  );
  expect(asked).toEqual(["/1", "/2", "/a", "/b"]);
});
