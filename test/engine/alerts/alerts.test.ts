import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { loadTask } from "../../../app/index.ts";
import { callFor } from "../../../engine/alerts/message.ts";
import { answer, serve } from "../../support/site.ts";
import { ROOT, workspace } from "../../support/workspace.ts";

const list = (goods) =>
  `<ul class="items">${Object.entries(goods)
    .map(([name, price]) => `<li><a>${name}</a><i class="price">${price}</i></li>`)
    .join("")}</ul>`;

async function open() {
  const routes = { "/hook": '{"errcode":0}' };
  const site = await serve(routes);
  const calls = () => site.requests.filter(({ method }) => method === "POST");
  const rule = (alerts, others = "") => `<task id="t"><http retries="0"/>${others}
    <filter id="f" in="${site.url}/"><rows css="li"/><key id="name" css="a"/><key id="price" css=".price" type="number"/></filter>
    <database hashcode="f.name">${alerts}</database></task>`;
  return {
    ...workspace(),
    routes,
    site,
    calls,
    rule,
    bodies: () => calls().map(({ body }) => JSON.parse(Buffer.from(body, "latin1").toString())),
  };
}

test("the example tells of a price that fell, an item that left and a run that failed, and never shows its key", async () => {
  const it = await open();
  it.write(
    "RDF.xml",
    readFileSync(path.join(ROOT, "examples/alerts/RDF.xml"), "utf8").replace("<filter", '<http retries="0"/><filter'),
  );
  const env = { CHAT_WEBHOOK: `${it.site.url}/hook?access_token=k3y0fTheRobot` };
  const steps = [
    list({ '淘金 "pan"': 10, sieve: 5, scale: 1 }),
    list({ '淘金 "pan"': 8, sieve: "", rake: 3 }),
    answer(500),
  ];
  for (const page of steps) {
    it.routes["/page-2.html"] = page;
    await it.sluice(["run", "RDF.xml", "--param", `site=${it.site.url}`], {
      env,
      status: typeof page === "string" ? 0 : 1,
    });
  }
  expect(it.bodies().map(({ text }) => text.content)).toEqual([
    '淘金 "pan" fell from 10 to 8',
    "scale has left the shop",
    expect.stringMatching(/^price-watch failed: .*page-2\.html: HTTP 500/),
  ]);
  expect(it.calls().map(({ url }) => url)).toEqual(Array(3).fill("/hook?access_token=k3y0fTheRobot"));
  expect(readFileSync(path.join(it.dir, ".sluice/state.db"), "latin1")).not.toContain("k3y0fTheRobot");
});

test.each([
  ["is down", answer(503)],
  ["answers with an error's number", '{"errcode":45009,"errmsg":"too fast"}'],
])(
  "alerts wait for a receiver that %s, also across an edit of the address, and come once and in order",
  async (_, refusal) => {
    const it = await open();
    const alert = (hook) => `<alert on="changed" url="${it.site.url}/${hook}"/>`;
    it.routes["/wrong"] = refusal;
    for (const price of [1, 2, 3]) {
      it.routes["/"] = list({ pan: price });
      const { messages } = await it.run(it.rule(alert("wrong")));
      expect(messages).toEqual(price > 1 ? [expect.stringContaining("sent again after the next run")] : []);
    }
    expect(new Set(it.calls().map(({ headers }) => headers["idempotency-key"])).size).toBe(1);
    it.site.requests.length = 0;
    for (const run of [4, 5]) expect((await it.run(it.rule(alert("hook")))).summary.run).toBe(run);
    expect(it.bodies()).toMatchObject(
      [2, 3].map((price) => ({ task: "t", change: "changed", record: { price }, old: { price: price - 1 } })),
    );
  },
);

test("an alert that is added tells nothing of the past, and scraped text stays text in its address", async () => {
  const it = await open();
  it.routes["/"] = list({ pan: 1 });
  await it.run(it.rule(""));
  it.routes["/"] = list({ pan: 1, "a/b?c=1&amp;d#": 2 });
  it.routes["*"] = "ok";
  await it.run(it.rule(`<alert url="${it.site.url}/hook/\${f.name}?q=\${f.name}" body="text=\${f.name}"/>`));
  const text = encodeURIComponent("a/b?c=1&d#");
  expect(it.calls()).toMatchObject([{ url: `/hook/${text}?q=${text}`, body: `text=${text}` }]);
});

test("a value of dots does not climb out of the address's path", () => {
  const alert = { url: ["http://a.test/hook/", { kind: "result", sql: "run", column: "message" }, "/x"], headers: [] };
  expect(new URL(callFor(alert, { at: 0, message: ".." }).url).pathname).toMatch(/^\/hook\/[^/]+\/x$/);
});

test.each([
  ["its status", answer(413)],
  ["DingTalk's number", '{"errcode":460101,"errmsg":"message too long"}'],
  ["WeCom's number", '{"errcode":40058,"errmsg":"text.content exceed max length"}'],
])("a message that is too long by %s does not hold up the next", async (_, refusal) => {
  const it = await open();
  it.routes["/"] = list({ long: 1, short: 2 });
  it.routes["/long"] = refusal;
  it.routes["/short"] = "ok";
  const { messages } = await it.run(it.rule(`<alert url="${it.site.url}/\${f.name}"/>`));
  expect([it.calls().map(({ url }) => url), messages]).toEqual([
    ["/long", "/short"],
    [expect.stringContaining("dropped")],
  ]);
});

test("a run that cannot begin is a failure too", async () => {
  const it = await open();
  it.write("file", "");
  const rule = it
    .rule("", `<alert url="${it.site.url}/hook"/>`)
    .replace("<database", '<database url="sqlite:file/s.db"');
  await expect(it.run(rule)).rejects.toThrow(/cannot be opened/);
  expect(it.bodies()).toMatchObject([
    { change: "failure", run: null, message: expect.stringContaining("cannot be opened") },
  ]);
});

test.each([
  ["https://hooks.slack.com/services/x", "&lt;!channel&gt; a &amp; b"],
  ["https://open.feishu.cn/open-apis/bot/v2/hook/x", "＜!channel＞ a & b"],
  ["https://example.com/", "<!channel> a & b"],
])("a value cannot mention anyone at %s", (url, expected) => {
  const alert = {
    url: [url],
    headers: [],
    body: ['{"text":"', { kind: "result", sql: "run", column: "message" }, '"}'],
  };
  expect(JSON.parse(callFor(alert, { at: 0, message: "<!channel> a & b" }).body)).toEqual({ text: expected });
});

test.each([
  ['<alert when="prise &lt; 3" url="http://a.test/"/>', /no key "prise"[^]*did you mean "price"/],
  ['<alert when="price &lt;" url="http://a.test/"/>', /is not valid/],
  ['<alert on="failure" url="http://a.test/"/>', /cannot be sent on "failure"/],
  ['<alert url="https://${f.name}/"/>', /whose host the rule names/],
  ['<alert url="http://a.test/" body="${run.eror}"/>', /a run has no "eror"/],
  ["<sql>insert into t values (1); commit</sql>", /"commit" would end the transaction/],
])("%s is a mistake", async (alert, message) => {
  const it = await open();
  const { diagnostics } = await loadTask(it.write("RDF.xml", it.rule(alert))).catch((error) => error);
  expect(diagnostics.map((each) => `${each.message} ${each.hint}`)).toEqual([expect.stringMatching(message)]);
});
