// Many pages have dates and are not about events.
import { expect, test } from "vitest";
import { briefsOf, each, page } from "./support.ts";

const NAMES = [["Paper Lanterns"], ["Low Tide"], ["Nine Herons"], ["Salt Choir"]];
const listOf = (line) =>
  page(each(NAMES, (name, at) => `<div><h3><a href="/p/${at}">${name}</a></h3>${line(at + 6)}</div>`));

test("a list with days to come is one of events", async () => {
  expect(await briefsOf(listOf((day) => `<p>March ${day}, 2026</p>`))).toHaveLength(4);
});

test.each([
  ["days of delivery", (day) => `<p>Free delivery <b>March ${day}, 2026</b></p>`],
  ["posts", (day) => `<p>March ${day}, 2026 at 7:2${day - 5} PM</p><a href="#">Reply</a>`],
  ["numbered sections", (day) => `<p>${day}.4.</p>`],
])("%s are no events", async (_kind, line) => {
  expect(await briefsOf(listOf(line))).toEqual([]);
});

test("the hours of a box office are no start", async () => {
  const body = "<h1>Low Tide</h1><p>Date: Friday 6 March 2026</p><p>Call the box office between 10am and 4pm.</p>";
  expect(await briefsOf(page(body, { title: "Low Tide" }))).toEqual(["Low Tide | 2026-03-06"]);
});

test("a notice's own date, beside its source, is not that of its event", async () => {
  const body =
    "<h1>宋词里的四季</h1><p>来源：读者服务部 日期：2026-03-01</p><p>3月21日（周六）下午2点，本馆将在多功能厅举办公益讲座，欢迎报名。</p>";
  expect(await briefsOf(page(body, { title: "宋词里的四季" }))).toEqual(["宋词里的四季 | 2026-03-21 14:00 | 多功能厅"]);
});
