import path from "node:path";
import { expect, test } from "vitest";
import { CHROMIUM, openConsole, PATIENT } from "../support/console.ts";
import { FFMPEG, makeMedia, officeFile, PICTURE, SOUND } from "../support/media.ts";
import { describeWith } from "../support/needs.ts";
import { serve } from "../support/server.ts";
import { answer } from "../support/site.ts";
import { newsSite, runTask, STORIES } from "./news-site.ts";

const ruleFor = (site, content) => `<task id="news">
  <filter id="list" in="${site.url}/"><rows css=".news li"/><key id="title" css="a"/><key id="url" css="a@href"/><key id="date" css=".date" type="date"/></filter>
  <filter id="story" in="list.url"><key id="content" css=".content" ${content}/></filter>
  <filter id="i" class="index" in="story.content"><key id="title" value="\${list.title}"/><key id="date" value="\${list.date}"/></filter>
</task>`;

describeWith("the console's search", CHROMIUM, () => {
  test("a facet says how many more values it has, and shows them", async () => {
    const server = await serve();
    const documents = Array.from({ length: 13 }, (_, n) => ({ id: `d${n}`, title: "ore", source: `site${n + 10}` }));
    await server.api("POST", "/api/index/documents", { documents });
    const { page, see } = await openConsole(server, { role: "reader", at: "#/search?q=ore" });
    await page.locator(".facets").getByText("3 more").click();
    await page.locator(".facets").getByRole("link", { name: "site22" }).click();
    await see("1 result", page.getByRole("status"));
  });

  test("typing, suggestions, narrowing, a subscription, and a hostile page that does nothing", async () => {
    const site = await newsSite({ hostile: true });
    const server = await serve({ files: { "rules/news.xml": ruleFor(site, 'type="raw"') } });
    await runTask(server, "news");
    const { page, button, link, field, dialog, see, inspect, takeErrors } = await openConsole(server, {
      role: "reader",
      at: "#/search",
    });
    const box = page.getByRole("combobox", { name: "Search" });
    const asked = [];
    page.on(
      "request",
      (request) => request.url().includes("suggestions") && asked.push(new URL(request.url()).searchParams.get("q")),
    );
    await inspect("search-start");

    // An input method's own letters are not searched for, and its arrow keys are left to it.
    await box.focus();
    const input = await page.context().newCDPSession(page);
    await input.send("Input.imeSetComposition", { text: "shui", selectionStart: 4, selectionEnd: 4 });
    await page.waitForTimeout(300);
    await input.send("Input.insertText", { text: "水" });
    await page.getByRole("option", { name: "水库 2 results" }).waitFor();
    expect(asked).toEqual(["水"]);
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await see("2 results", page.getByRole("status"));
    expect(await page.locator(".hits h2 mark").allTextContents()).toEqual(["水库", "水库"]);
    await inspect("search");

    await page.getByLabel("Search within these results").check();
    await box.fill("大坝 or ferry");
    await page.keyboard.press("Enter");
    await see("1 result", page.getByRole("status"));
    await link("2026-03", page.getByRole("complementary")).click();
    await page.reload();
    await link("Remove Month: 2026-03").waitFor();
    await link("Remove Within: 水库").click();
    await see("2 results", page.getByRole("status"));

    await button("Subscribe").click();
    await button("Subscribe", dialog).click();
    const feed = await server.request("GET", await field("Atom").inputValue());
    expect(feed.headers.get("content-type")).toContain("atom");
    await inspect("subscribe");
    await page.keyboard.press("Escape");

    await button("Advanced").click();
    await field("Any of these words").fill("ferry quay");
    await field("None of these words").fill("market");
    await inspect("search-advanced");
    await button("Search", dialog).click();
    await expect.poll(() => page.locator(".hits h2").allTextContents(), PATIENT).toEqual([STORIES[2][0]]);

    await box.fill("tushuguan");
    await page.keyboard.press("Enter");
    await see("Did you mean 图书馆");
    await link(STORIES[1][0]).click();
    const frame = page.frameLocator("iframe");
    await frame.getByText("more").click();
    await inspect("preview-page");

    // Even markup that had slipped past the sanitiser would be stopped by the frame.
    const slipped = `<script>top.hacked = true</script><img src="${site.url}/beacon"><p>slipped</p>`;
    await page.locator("iframe").evaluate((element, markup) => (element.srcdoc += markup), slipped);
    await frame.getByText("slipped").waitFor();
    await expect
      .poll(() => page.locator("iframe").evaluate((element) => element.contentDocument.readyState), PATIENT)
      .toBe("complete");
    expect(takeErrors().join()).toMatch(/Blocked script execution/);
    expect(await page.evaluate("window.hacked")).toBeUndefined();
    expect(site.hits("/beacon")).toBe(0);
  });
});

describeWith("the console's previews", CHROMIUM.found ? FFMPEG : CHROMIUM, () => {
  test("a result's image, documents, sound and video are shown and played", async () => {
    const server = await serve();
    const made = (name, ...args) => makeMedia(path.join(server.dir, name), ...args);
    const files = {
      "通知.pdf": officeFile("notice.pdf"),
      "通知.docx": officeFile("notice.docx"),
      "水位.xlsx": officeFile("levels.xlsx"),
      "计划.pptx": officeFile("plan.pptx"),
      "开闸.avi": made("a.avi", ...PICTURE, ...SOUND),
      "广播.wav": made("a.wav", ...SOUND, "-c:a", "adpcm_ms"),
    };
    const links = Object.keys(files).map((name, index) => `<a href="/file/${index}">${name}</a>`);
    const site = await newsSite({
      routes: {
        "/story/0": `<div class="content"><p>开闸仪式</p><img src="/photo.png" alt="大坝">${links.join(" ")}</div>`,
        "/photo.png": answer(200, {}, made("a.png", ...PICTURE, "-frames:v", "1")),
        ...Object.fromEntries(Object.values(files).map((bytes, index) => [`/file/${index}`, answer(200, {}, bytes)])),
      },
    });
    await server.api("POST", "/api/rules", { name: "news.xml", text: ruleFor(site, 'type="html" assets="true"') });
    await runTask(server, "news");
    await server.api("PATCH", "/api/settings", { publicSearch: true });
    const { browser, ...reader } = await openConsole(server, { role: "reader", at: "#/search?q=仪式" });
    await reader.link(STORIES[0][0]).click();
    const photo = reader.page.frameLocator("iframe").getByAltText("大坝");
    await expect.poll(() => photo.evaluate((image) => image.naturalWidth), PATIENT).toBe(321);

    // A visitor gets the files of what was found, but not the record's other values.
    const { page, button, link, see, inspect } = await openConsole(server, {
      browser,
      role: "none",
      at: "#/search?q=仪式",
    });
    await link(STORIES[0][0]).click();
    await link("通知.pdf").waitFor();
    expect(await link("Stored page").count()).toBe(0);
    for (const name of ["通知.pdf", "通知.docx", "计划.pptx"]) {
      await link(name).click();
      await page
        .getByRole("img", { name: `${name}, page 1` })
        .locator("canvas")
        .waitFor();
      await expect.poll(() => page.locator("p.unseen").textContent(), PATIENT).toMatch(/\p{Script=Han}{4}/u);
    }
    await inspect("preview-slides");
    await link("水位.xlsx").click();
    await page.locator(".sheet td.number").first().waitFor();
    await inspect("preview-sheet");
    const [download] = await Promise.all([page.waitForEvent("download"), link("Download").click()]);
    expect(download.suggestedFilename()).toBe("水位.xlsx");

    await link("广播.wav").click();
    await expect.poll(() => page.locator("audio").evaluate((audio) => Math.round(audio.duration)), PATIENT).toBe(8);
    await link("开闸.avi").click();
    await button("Play from 00:05").click();
    const video = (property) => page.locator("video").evaluate((element, name) => element[name], property);
    await expect.poll(() => video("currentTime"), PATIENT).toBeGreaterThan(5.2);
    expect(await page.locator("video").evaluate(({ played }) => played.start(0))).toBeGreaterThan(4.9);
    await inspect("preview-video");
    await button("Short clip").click();
    await expect.poll(async () => Math.round(await video("duration")), PATIENT).toBe(6);
    await see("开闸.avi");
  });
});
