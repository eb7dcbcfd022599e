import { expect, test } from "vitest";
import { workspace } from "../support/workspace.ts";

test("check describes each task, and shows no secret", async () => {
  const { write, sluice } = workspace();
  write(
    "RDF.xml",
    `<tasks><task id="news" autotime="7:30" timezone="Asia/Shanghai">
      <filter id="list" in="https://news.example/{page}?token=\${env.TOKEN}&day=\${now-1d:MMdd}">
        <page count="3"/><rows css="li"/><key id="url" css="a@href"/><key id="teaser" css="p" type="html"/>
      </filter>
      <filter id="story" in="list.url"><key id="title" css="h1"/></filter>
      <filter id="tags" in="list.teaser"><key id="tag" css="b"/></filter>
      <database url="postgres://me:hunter2@db.example/news" table="news" hashcode="list.url"/>
    </task>
    <task id="plain" autotime="every 90m"><filter id="f" in="RDF.xml"><key id="k"/></filter></task></tasks>`,
  );
  const { stdout } = await sluice(["check", "RDF.xml"], { env: { TOKEN: "swordfish" } });
  expect(stdout).not.toMatch(/hunter2|swordfish/);
  expect(stdout).toMatchSnapshot();
});

test("check reports the mistakes of every file, with status 2", async () => {
  const { write, sluice } = workspace();
  write("a.xml", '<task id="a">');
  write("b.xml", '<task id="b">\n<filter id="f" in="nothing.html"><key id="k"/></filter></task>');
  const { stdout, stderr } = await sluice(["check", "a.xml", "b.xml"], { status: 2 });
  expect([stdout, stderr.match(/\w\.xml:\d+:\d+/g)]).toEqual(["", ["a.xml:1:2", "b.xml:2:20"]]);
});
