import { existsSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { article, searxng } from "../filters/websearch/engines.ts";
import { CHROMIUM, openConsole, PATIENT } from "../support/console.ts";
import { describeWith } from "../support/needs.ts";
import { serve } from "../support/server.ts";
import { serve as serveSite } from "../support/site.ts";

describeWith("the console's discovery", CHROMIUM, () => {
  test("an editor gets from keywords to records, by a search or a crawl, and keeps or discards the task", async () => {
    const site = await serveSite({
      "/": '<a href="/wells">Geothermal wells</a> <a href="/tides">Tidal power</a>',
      "/wells": article("Geothermal wells"),
      "/tides": article("Tidal power"),
    });
    const engine = await serveSite({ "/search": searxng(() => [`${site.url}/tides`]) });
    const server = await serve({ env: { SEARXNG_URL: "", BRAVE_API_KEY: "" } });
    const editor = await openConsole(server, { role: "editor" });
    const { page, button, link, field, dialog, see, inspect, expectRefusal } = editor;
    const found = async (word) => (await server.api("GET", `/api/search?q=${word}&rewrite=false`)).total;

    await link("Discovery").click();
    await field("Keywords, one a line").fill("geothermal");
    await field("Start addresses, one a line").fill(site.url);
    await field("The task's name").fill("heat");
    await button("Discover").click();
    await expectRefusal(400);
    await see("an admin can add it to the setting discoveryHosts");
    const named = { keywords: ["tidal"], providerUrl: engine.url };
    expect((await server.as("editor")("POST", "/api/discovery", named)).status).toBe(403);
    expect(site.requests).toEqual([]);

    const admin = await openConsole(server, { browser: editor.browser, at: "#/admin/settings" });
    await admin.field("Private hosts that discoveries may read").fill(site.host);
    await admin.button("Save").click();
    await admin.see("Saved");
    await page.reload();
    await button("Discover").click();
    await page.getByRole("cell", { name: "Geothermal wells", exact: true }).waitFor();

    // Only the setting opens the host, and not the editor's naming it.
    const { text } = await server.api("GET", "/api/rules/file?name=heat.xml");
    await server.api("POST", "/api/rules", {
      name: "closed.xml",
      text: text.replace(/<http>[^]*<\/http>/, "").replaceAll("heat", "closed"),
    });
    await server.api("POST", "/api/tasks/closed/start", {});
    await expect
      .poll(async () => (await server.api("GET", "/api/tasks/closed")).lastRun?.endedAt, PATIENT)
      .toBeTruthy();
    expect(site.hits("/wells")).toBe(1);

    await admin.field("The SearXNG instance to ask").fill(engine.url);
    await admin.button("Save").click();
    await expect.poll(() => server.api("GET", "/api/settings"), PATIENT).toMatchObject({ searxngUrl: engine.url });
    await link("Discovery").click();
    await field("Keywords, one a line").fill("tidal");
    await button("Discover").click();
    await page.getByRole("cell", { name: "Tidal power", exact: true }).waitFor();

    await link("Discovery").click();
    await see("in 7 days");
    await see(/^OK$/, page.getByRole("row", { name: "heat" }));
    await inspect("discovery");
    await button("Keep discover-tidal").click();
    await see("Never");
    expect((await server.as("editor")("DELETE", "/api/discovery/discover-tidal")).status).toBe(409);
    expect(await found("geothermal")).toBe(1);
    await button("Discard heat").click();
    await button("Discard", dialog).click();
    await link("heat").waitFor({ state: "detached" });
    expect([
      existsSync(path.join(server.dir, "rules/heat.xml")),
      await found("geothermal"),
      await found("tidal"),
    ]).toEqual([false, 0, 1]);

    // The same name starts from nothing.
    await server.as("editor")("POST", "/api/discovery", { keywords: ["geothermal"], from: [site.url], name: "heat" });
    await expect.poll(() => found("geothermal"), PATIENT).toBe(1);
  });
});
