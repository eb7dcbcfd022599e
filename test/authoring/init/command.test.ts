import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { serve as serveApi } from "../../support/server.ts";
import { answer, serve } from "../../support/site.ts";
import { jsonLines, workspace } from "../../support/workspace.ts";
import { each, framed, NAMES } from "./support.ts";

const PAGE = framed(
  `<ul class="news">${each((name, n) => `<li><a href="n/${n}.html">${name}</a> <i>2026-01-0${n}</i></li>`)}</ul>`,
);

test("a rule for a saved page runs from the folder that it is written to, and is replaced only with --force", async () => {
  const { dir, write, sluice } = workspace();
  write("saved pages/news.html", PAGE);
  const command = ["init", "saved pages/news.html", "--out", "rules/harbour.xml"];
  const { stdout, stderr } = await sluice(command);
  expect(stdout).toBe("");
  expect(stderr).toMatch(/6 rows[^]*title +Harbour lights return[^]*sluice run rules\/harbour.xml/);
  const records = jsonLines((await sluice(["run", "rules/harbour.xml", "--out", "-"])).stdout);
  expect(records).toContainEqual({ title: NAMES[0], url: "n/1.html", date: "2026-01-01" });

  const file = write("rules/harbour.xml", "my own work");
  expect((await sluice(command, { status: 2 })).stderr).toContain("--force");
  expect(readFileSync(file, "utf8")).toBe("my own work");
  await sluice([...command, "--force", "--want", "name=Ferry fares go up"]);
  expect(readFileSync(path.join(dir, "rules/harbour.xml"), "utf8")).toContain('<key id="name" css="a"/>');
});

test.each([
  [["example.org/news"], 2, /starts with https:/],
  [["news.html", "--want", "title"], 2, /name="text"/],
  [["news.html", "--want", "title=Nowhere"], 2, /"Nowhere" is not on the page/],
  [["empty.html"], 1, /found no list/],
])("init %j fails with status %i and prints no rule", async (args, status, message) => {
  const { write, sluice } = workspace();
  write("news.html", PAGE);
  write("empty.html", "");
  expect(await sluice(["init", ...args], { status })).toMatchObject({
    stdout: "",
    stderr: expect.stringMatching(message),
  });
});

test("a login form is not taken for the list, and --user gives a rule that logs in", async () => {
  const form = `<form method="post"><p>Please sign in</p><p>Name <input name="who"></p>
    <p>Password <input type="password" name="word"></p><input type="hidden" name="csrf" value="7"></form>`;
  const site = await serve({
    "/door": (request, response) =>
      request.body.split("&").sort().join() === "csrf=7,who=ada,word=open-sesame"
        ? answer(302, { "set-cookie": "in=1", location: "/" })(request, response)
        : form,
    "/": (request, response) =>
      request.headers.cookie === "in=1" ? PAGE : answer(302, { location: "/door" })(request, response),
  });
  const { dir, sluice } = workspace();
  const command = ["init", site.url, "--out", "club.xml"];
  expect((await sluice(command, { status: 1 })).stderr).toContain("--user NAME");
  const refused = await sluice([...command, "--user", "ada"], { status: 1, env: { CLUB_PASSWORD: "guess" } });
  expect(refused.stderr).toContain('did not let "ada" in');

  const env = { CLUB_PASSWORD: "open-sesame" };
  await sluice([...command, "--user", "ada"], { env });
  expect(readFileSync(path.join(dir, "club.xml"), "utf8")).not.toContain("open-sesame");
  expect(jsonLines((await sluice(["run", "club.xml", "--out", "-"], { env })).stdout)).toHaveLength(6);
});

test("the API writes a rule for an address, and reads no file", async () => {
  const [site, server] = await Promise.all([serve({ "/": PAGE }), serveApi()]);
  const written = await server.api("POST", "/api/init", { url: site.url, want: { day: "2026-01-02" } });
  expect(written).toMatchObject({ rowCount: 6, rule: expect.stringContaining('<key id="day" css="i" type="date"/>') });
  const refusalOf = async (url) => {
    const { status, body } = await server.as("admin")("POST", "/api/init", { url });
    return `${status} ${body.error.message}`;
  };
  expect(await refusalOf(`${site.url}/gone`)).toMatch(/^400 cannot read .*404/);
  expect(await refusalOf(server.write("page.html", PAGE))).toMatch(/^400 .*starting with http/);
});
