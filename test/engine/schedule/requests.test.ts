import { expect, test } from "vitest";
import { serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";
import { task } from "../rules.ts";

const VALUE = 'a/b c&d="中"?#%';
const post = (body, more = "") => `<request method="POST">${more}<body><![CDATA[${body}]]></body></request>`;

test("references are encoded for the place where they stand", async () => {
  const row = { text: VALUE, n: 7, path: "/raw?x=1%202", nothing: null };
  const site = await serve({ "/": JSON.stringify([row]), "*": "<h1>ok</h1>" });
  const cases = [
    ["/path/${row.text}", "", "/path/a/b%20c%26d%3D%22%E4%B8%AD%22%3F%23%25", ""],
    ["/query?q=${row.text}", "", "/query?q=a%2Fb%20c%26d%3D%22%E4%B8%AD%22%3F%23%25", ""],
    ["${row.path}#top", "", "/raw?x=1%202", ""],
    [
      "/json",
      post('{"q":"${row.text}","n":${row.n},"v":${row.text}}'),
      "/json",
      JSON.stringify({ q: VALUE, n: 7, v: VALUE }),
    ],
    ["/xml", post("<q>${row.text}</q>"), "/xml", "<q>a/b c&#38;d=&#34;中&#34;?#%</q>"],
    ["/body", post("q=${row.text}&n=1"), "/body", "q=a%2Fb%20c%26d%3D%22%E4%B8%AD%22%3F%23%25&n=1"],
    [
      "/form",
      '<request><field name="n" value="${row.n}"/><field name="q" value="a&amp;b"/></request>',
      "/form",
      "n=7&q=a%26b",
    ],
    ["/never/${row.nothing}", ""],
  ];
  const keys = Object.keys(row).map((id) => `<key id="${id}" json="$.${id}"/>`);
  const filters = cases.map(
    ([path, request], n) =>
      `<filter id="f${n}" in="${path.startsWith("/") ? site.url : ""}${path}">${request}<key id="h${n}" css="h1"/></filter>`,
  );
  await workspace().run(
    task(`<filter id="row" in="${site.url}/"><rows json="$[*]"/>${keys.join("")}</filter>`, ...filters),
  );
  const sent = site.requests.slice(1).map(({ url, body }) => [url, Buffer.from(body, "latin1").toString()]);
  expect(sent.sort()).toEqual(
    cases
      .filter((each) => each[2])
      .map((each) => each.slice(2))
      .sort(),
  );
  expect(site.requests.find(({ url }) => url === "/json").headers["content-type"]).toMatch(/^application\/json/);
});
