import { expect, onTestFinished, test } from "vitest";
import { digestOf } from "../../../engine/values.ts";
import { POSTGRES, startPostgres } from "../../support/databases.ts";
import { describeWith } from "../../support/needs.ts";
import { answer, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";

describeWith("cookies in a shared state", POSTGRES, () => {
  test("are encrypted, and so are those of 0.1.0, whose session goes on", async () => {
    const server = await startPostgres();
    onTestFinished(() => server.stop());
    const site = await serve({
      "/login": answer(200, { "set-cookie": "sid=fromTheLogin" }, '<form method="post"><input name="password"></form>'),
      "/": "<h1>in</h1>",
    });
    const rule = `<task id="t"><login url="${site.url}/login" loggedout="Sign in"><field name="password" value="open sesame"/></login>
      <filter id="f" in="${site.url}/"><key id="h" css="h1"/></filter></task>`;
    const { run } = workspace();
    async function cookieSent() {
      await run(rule, { state: server.url });
      const stored = await server.query("select * from sluice.cookies join sluice.cookie_sessions on session = id");
      expect([stored.length, JSON.stringify(stored).includes("fromThe")]).toEqual([1, false]);
      return site.requests.at(-1).headers.cookie;
    }
    expect(await cookieSent()).toBe("sid=fromTheLogin");

    const cookie = { key: "sid", value: "fromTheFirstRelease", domain: "127.0.0.1", path: "/", hostOnly: true };
    const owner = digestOf([`${site.url}/login`, [["password", "open sesame"]]]);
    await server.query("update sluice.cookie_sessions set owner = $1", [owner]);
    await server.query("update sluice.cookies set cookies = $1", [{ '["127.0.0.1","/","sid"]': cookie }]);
    expect([await cookieSent(), site.hits("/login")]).toEqual(["sid=fromTheFirstRelease", 2]);
  });
});
