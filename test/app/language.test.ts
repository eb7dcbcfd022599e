import { expect, test } from "vitest";
import { createProgram } from "../../app/cli/program.ts";
import { setLanguage } from "../../messages/translate.ts";
import { serve } from "../support/site.ts";
import { jsonLines, workspace } from "../support/workspace.ts";

const env = { LC_MESSAGES: "", LANG: "zh_CN.UTF-8" };
/** Three English words in a row. */
const ENGLISH = /\b[a-z]{2,} [a-z]{2,} [a-z]{2,}\b/;
/** Scraped text that the catalogue would know. */
const TITLE = "the page crashed";

test("the commands speak Chinese by LANG, and leave data and JSON as they are", async () => {
  const site = await serve({ "/": `<ul><li><a href="/gone">${TITLE}</a></li></ul>` });
  const { write, sluice } = workspace();
  write(
    "news.xml",
    `<task id="news" autotime="0 7 * * 1">
      <filter id="list" in="${site.url}/">
        <rows css="li"/><key id="title" css="a"/><key id="url" css="a@href"/><key id="date" css=".date"/>
      </filter>
      <filter id="story" in="list.url"><key id="body" css="p"/></filter>
      <database table="news" for="list" hashcode="list.url"/>
    </task>`,
  );
  const said = async (args, status = 0) => {
    const { stdout, stderr } = await sluice(args, { env, status });
    expect((stdout + stderr).replaceAll(TITLE, "")).not.toMatch(ENGLISH);
    return stdout + stderr;
  };

  expect(await said(["check", "news.xml"])).toMatch(/^任务 news 有效\n计划：.*07:00.*星期一/);
  const trial = await said(["test", "news.xml"], 1);
  expect(trial).toContain("错误：字段“list.date”，在 css 处：`.date` 在该行中没有匹配");
  expect(trial).toContain(TITLE);
  expect(await said(["run", "news.xml"])).toMatch(/news：第 1 次运行已完成[^]*记录 +新增 1，变化 0/);
  expect(await said(["runs"])).toMatch(/^运行 +任务 +状态[^]*已不存在：http/);
  expect(await said(["export", "nws"], 2)).toMatch(/^错误：.*是不是想写“news”？ \[unknown-task\]\n$/);
  expect(await said(["run", "--fersh", "news.xml"], 2)).toContain("错误：未知选项“--fersh”");

  expect(jsonLines((await sluice(["export", "news"], { env })).stdout)).toMatchObject([{ title: TITLE }]);
  write("bad.xml", '<task id="t"><filtr/></task>');
  const { stdout, stderr } = await sluice(["check", "bad.xml", "--json"], { env, status: 2 });
  expect(JSON.parse(stdout).diagnostics[0]).toMatchObject({ code: "unknown-element", hint: 'did you mean "filter"?' });
  expect(stderr).toContain("unknown-element：<task> 没有子元素“filtr”");
});

test("every line of help is translated", async ({ onTestFinished }) => {
  await setLanguage("zh");
  onTestFinished(() => setLanguage("en"));
  const withDescendants = (command) => [command, ...command.commands.flatMap(withDescendants)];
  for (const command of withDescendants(createProgram())) {
    const helper = command.createHelp();
    const descriptions = [
      helper.commandDescription(command),
      ...helper.visibleCommands(command).map((each) => helper.subcommandDescription(each)),
      ...helper.visibleOptions(command).map((each) => helper.optionDescription(each)),
      ...helper.visibleArguments(command).map((each) => helper.argumentDescription(each)),
    ];
    for (const description of descriptions.filter(Boolean)) {
      const shown = helper.styleDescriptionText(description);
      expect.soft(shown, description).toMatch(/\p{sc=Han}/u);
      expect.soft(shown, description).not.toMatch(/default|choices|repeatable|\bthe\b/);
    }
    expect.soft(command.helpInformation()).not.toMatch(/^[A-Z][a-z ]+:/m);
  }
});
