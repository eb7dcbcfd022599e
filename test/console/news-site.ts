import { expect } from "vitest";
import { PATIENT } from "../support/console.ts";
import { serve } from "../support/site.ts";

export const STORIES = [
  ["水库开闸放水支援春耕", "青山水库今日开闸放水，向下游十二个村庄的农田输送灌溉用水，预计持续两周。"],
  ["市图书馆延长开放时间", "从下月起，市图书馆工作日开放至晚上九点，周末增设儿童阅览专场和公益讲座。"],
  [
    "River ferry returns after repairs",
    "The ferry at Mill Crossing sails again from Monday, after six weeks in the yard.",
  ],
  ["水库大坝完成安全检查", "专家组对大坝的坝体、溢洪道和闸门进行了全面检查，未发现影响运行的隐患。"],
  [
    "Night market opens on the quay",
    "Forty stalls will sell food and crafts on the old quay each Friday until October.",
  ],
  ["新建小学九月迎来首批学生", "位于城东的新建小学已通过验收，设有二十四个教学班，可容纳一千余名学生。"],
];

/** Every way that a page might run a script or call home. All of them ask for /beacon. */
const HOSTILE = `<script>top.hacked = true; fetch("/beacon")</script><img src="/beacon" onerror="top.hacked = true">
  <svg onload="top.hacked = true"></svg><iframe src="/beacon"></iframe><link rel="stylesheet" href="/beacon">
  <a href="javascript:top.hacked = true">more</a>`;

/** A list of stories and their pages. `classes` can be changed, as a redesign would. */
export async function newsSite({ hostile = false, routes = {} } = {}) {
  const classes = { date: "date" };
  const page = (title, body) =>
    `<!doctype html><html><head><title>${title}</title></head><body><nav><a href="/">首页</a></nav>${body}<footer>Riverside Daily</footer></body></html>`;
  const items = () =>
    STORIES.map(
      ([title], index) =>
        `<li><a href="/story/${index}">${title}</a> <span class="${classes.date}">2026-03-1${index}</span></li>`,
    );
  const story = ([title, text]) =>
    page(
      title,
      `<article><h1>${title}</h1><div class="content"><p>${text}</p><p>广告：点击领取优惠券</p><p>${text}${text}</p>${hostile ? HOSTILE : ""}</div></article>`,
    );
  const site = await serve({
    "/": () => page("Riverside Daily", `<h1>Riverside Daily</h1><ul class="news">${items().join("")}</ul>`),
    ...Object.fromEntries(STORIES.map((each, index) => [`/story/${index}`, story(each)])),
    ...routes,
  });
  return { ...site, classes };
}

/** Runs a task to its end through the API. */
export async function runTask(server, id) {
  const status = () => server.api("GET", `/api/tasks/${id}`);
  const before = (await status()).lastRun?.run;
  await server.api("POST", `/api/tasks/${id}/start`, {});
  await expect
    .poll(() => status().then(({ state, lastRun }) => state === "idle" && lastRun?.run !== before), PATIENT)
    .toBe(true);
}
