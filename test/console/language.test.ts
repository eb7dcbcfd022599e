import { expect, test } from "vitest";
import { CHROMIUM, openConsole } from "../support/console.ts";
import { describeWith } from "../support/needs.ts";
import { serve } from "../support/server.ts";
import { newsSite, runTask } from "./news-site.ts";

const ZH = { "accept-language": "zh-CN,zh;q=0.9" };

test("the API words a refusal plainly, in the language that is asked for and under the same code", async () => {
  const server = await serve();
  const refusal = async (...request) => (await server.as("admin")(...request)).body.error;
  const user = { name: 7, role: "boss" };

  const { code, message } = await refusal("POST", "/api/users", user);
  expect(message.split("; ").sort()).toEqual([
    "body.name: write a text",
    "body.password: it is missing",
    "body.role: write one of: reader, editor, admin",
  ]);
  const inChinese = await refusal("POST", "/api/users", user, ZH);
  expect(inChinese.code).toBe(code);
  expect(inChinese.message.split("；").sort()).toEqual([
    "body.name：请写文本",
    "body.password：缺少此项",
    "body.role：请写以下之一：reader, editor, admin",
  ]);
  const { diagnostics } = await refusal(
    "POST",
    "/api/rules",
    { name: "a.xml", text: '<task id="a"><filtr/></task>' },
    ZH,
  );
  expect(diagnostics[0]).toMatchObject({ code: "unknown-element", hint: "是不是想写“filter”？" });
  expect((await refusal("GET", "/api/%zz", undefined, ZH)).message).toBe("路径中的 % 转义有误");
});

describeWith("the console in Chinese", CHROMIUM, () => {
  test("refusals, stored failures, diagnostics and explanations follow the chosen language", async () => {
    const site = await newsSite();
    const server = await serve({
      files: {
        "rules/news.xml": `<task id="news">
          <filter id="list" in="${site.url}/"><rows css=".news li"/><key id="url" css="a@href"/><key id="by" css=".author"/></filter>
          <filter id="story" in="list.url"><request expect="Riverside Weekly"/><key id="body" css=".content"/></filter>
          <http retries="0"/>
          <database table="news" hashcode="list.url"/>
        </task>`,
        "rules/broken.xml": '<task id="broken"><filtr/></task>',
      },
    });
    await runTask(server, "news");
    const { page, button, field, dialog, see, switchLanguage, expectRefusal } = await openConsole(server, {
      at: "#/tasks",
    });
    const catalogues = () =>
      page.evaluate("performance.getEntriesByType('resource').filter(({ name }) => name.includes('chinese')).length");

    await see('<task> has no element "filtr"; did you mean "filter"?');
    expect(await catalogues()).toBe(0);
    await switchLanguage();
    await see("<task> 没有子元素“filtr”；是不是想写“filter”？");
    expect(await catalogues()).toBe(1);

    await page.goto(`${server.url}/#/tasks/news/failures`);
    await page.reload();
    await see('响应不匹配 <request expect="Riverside Weekly">');

    await page.goto(`${server.url}/#/admin/users`);
    await button("新建用户").click();
    await field("用户名", dialog).fill("admin");
    for (const label of ["新密码", "再输入一次"]) await field(label, dialog).fill("a long enough password");
    await page.keyboard.press("Enter");
    await expectRefusal(409);
    await see("已有用户“admin”；请换一个名称");
    await page.keyboard.press("Escape");

    await page.goto(`${server.url}/#/workbench/edit?file=news.xml`);
    await see(".author 在该行中没有匹配");
    await switchLanguage();
    await see(".author matches nothing in the row");
  });
});
