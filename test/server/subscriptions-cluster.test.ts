import { expect, onTestFinished, test } from "vitest";
import { Listener } from "../../cluster/sockets/listener.ts";
import { POSTGRES, startPostgres } from "../support/databases.ts";
import { describeWith } from "../support/needs.ts";
import { serve as startSluice } from "../support/server.ts";
import { serve } from "../support/site.ts";
import { PATIENT, runToEnd } from "./tasks/support.ts";

const SECRET = "a secret that the nodes share";
const ruleFor = (site) => `<task id="shop">
  <filter id="list" in="${site.url}/"><rows css="li"/><key id="title" css="b"/><key id="price" css="i"/></filter>
  <filter id="i" class="index" in="list.title"><key id="title" value="\${list.title}"/></filter>
  <database table="items" hashcode="list.title"/>
</task>`;

describeWith("two nodes", POSTGRES, () => {
  test("a saved search sees every share, each call is made once, and drift is told", async () => {
    const postgres = await startPostgres();
    onTestFinished(() => postgres.stop());
    const titles = Array.from({ length: 24 }, (_, n) => `${n % 2 ? "Coffee" : "Oolong"} ${n + 10}`);
    let price = "<i>5</i>";
    const site = await serve({ "/": () => titles.map((title) => `<li><b>${title}</b>${price}`).join(""), "*": "ok" });
    const received = (path) => site.requests.filter(({ url }) => url === path).map(({ body }) => JSON.parse(body).data);
    async function startNode(first?) {
      const listener = new Listener({ secret: SECRET }, {});
      const id = await listener.listen("127.0.0.1:0").finally(() => listener.close());
      const args = ["--state", postgres.url, "--listen", id, "--join", first?.id ?? id];
      const [env, files] = [{ SLUICE_CLUSTER_SECRET: SECRET }, { "rules/shop.xml": ruleFor(site) }];
      return Object.assign(await startSluice({ args, env, files, token: first?.token }), { id });
    }
    const one = await startNode();
    const other = await startNode(one);
    await one.api("PATCH", "/api/settings", { webhookHosts: [site.host] });
    await one.api("POST", "/api/index/words/synonyms", { entries: ["tea, oolong"] });
    const webhook = { url: `${site.url}/tea` };
    const { feeds } = await other.api("POST", "/api/subscriptions", { search: { q: "tea" }, webhook });
    await other.api("POST", "/api/subscriptions", { webhook: { url: `${site.url}/drift`, events: ["run.drift"] } });

    await runToEnd(one, "shop");
    price = "";
    await runToEnd(other, "shop");
    await expect.poll(() => received("/drift"), PATIENT).toMatchObject([{ drift: [{ filter: "list", key: "price" }] }]);
    const teas = titles.filter((title) => title.startsWith("Oolong"));
    await expect.poll(() => received("/tea").map(({ fields }) => fields.title), PATIENT).toEqual(teas);
    for (const node of [one, other]) {
      const read = async () =>
        (await node.request("GET", new URL(feeds.json).pathname)).body.items?.map(({ title }) => title).sort();
      await expect.poll(read, PATIENT).toEqual(teas);
    }
    expect(received("/drift")).toHaveLength(1);
  }, 240_000);
});
