import { expect, test } from "vitest";
import { AMBIGUOUS, toDate } from "../../../filters/keys/dates.ts";
import { CLOCK, extract } from "../page/extract.ts";

const at = (time, day = "01") => `2026-03-${day}T${time.padEnd(8, ":00")}+08:00`;
const spellings = (expected, ...texts) => texts.map((text) => [text, expected]);

test.each([
  ...spellings("2026-03-01", "2026-03-01", "2026/3/1", "2026.03.01", "20260301", "[2026-03-01]", "2026年3月"),
  ...spellings(
    "2026-03-01",
    "2026年3月1日",
    "２０２６年０３月０１日",
    "二〇二六年三月一日",
    "26年3月1日",
    "3月1日",
    "03-01",
  ),
  ...spellings("2026-03-01", "发布：2026-03-01 15点击", "2026 年 3 月 1 日 星期日", "2026-03-01 12: News"),
  ...spellings(
    "2026-03-01",
    "March 1, 2026",
    "1st March 2026",
    "Sun, 1 Mar 2026",
    "01-Mar-2026",
    "Mar. 1",
    "March 2026",
  ),
  ...spellings("2026-03-01", "Posted on March 1, 2026 by May", "9 days ago", "9天前", "Sunday, March 1st, 2026"),
  ...spellings("2026-03-25", "25/03/2026", "03/25/2026", "25.3.2026"),
  ...spellings("2025-12-30", "12-30", "12月30日"),
  ...spellings("2026-03-09", "昨天", "yesterday", "1 day ago", "a day ago", "一天前", "1d ago"),
  ...spellings("2026-03-10", "今天", "Today"),
  ...spellings("2026-03-03", "1周前", "上周", "a week ago", "last week"),
  ...spellings("2026-01-10", "2个月前", "两个月前", "2 months ago"),
  ...spellings(
    at("10:00"),
    "2026-03-01 10:00",
    "2026-03-01T02:00:00Z",
    "2026-03-01T02:00:00.123+00:00",
    "20260301100000",
  ),
  ...spellings(
    at("10:00"),
    "2026-02-28T21:00-05:00",
    "2026-02-28 21:00:00 -0500",
    "2026-03-01 11:00 GMT+9",
    "20260301T020000Z",
  ),
  ...spellings(at("10:00"), "1772330400", "1772330400000", "/Date(1772330400000+0800)/", "2026-03-01 02:00:00+00"),
  ...spellings(
    at("10:00"),
    "2026年3月1日 上午10点",
    "2026年3月1日（周日）10时00分",
    "2026-03-0110:00",
    "2026-03-01 at 10am",
  ),
  ...spellings(
    at("10:00"),
    "2026-03-01 10:00-11:00",
    "2026年3月1日10点-11点",
    "2026-03-01 10:00 CST",
    "2026-03-01 02:00 (UTC)",
  ),
  ...spellings(
    at("10:00"),
    "Sun, 01 Mar 2026 02:00:00 GMT",
    "Sun, 01 Mar 2026 02:00:00 +0000",
    "Sun Mar 01 10:00:00 CST 2026",
  ),
  ...spellings(at("10:00"), "Sun, 01 Mar 2026 10:00:00 CST", "March 1, 2026 at 10:00 AM", "Feb 28, 2026 9:00 PM EST"),
  ...spellings(at("10:00"), "01/Mar/2026:10:00:00 +0800", "Sun Mar  1 10:00:00 2026", "Sun Mar 01 02:00:00 +0000 2026"),
  ...spellings(at("10:00"), "Sun Mar 01 2026 10:00:00 GMT+0800 (China Standard Time)", "March 1, 2026 10:00-11:00"),
  ...spellings(at("10:00"), "March 1, 2026 | 10:00", "March 1, 2026, 10 a.m.", "1 March 2026 03:00 CET"),
  ...spellings(at("15:30"), "2026年3月1日下午3点半", "2026/3/1 下午3:30:00", "2026-03-01 3:30 p.m."),
  ...spellings(at("00:05:09"), "2026-03-01 12:05:09 AM", "2026年3月1日0时5分9秒"),
  ...spellings(at("20:00", "09"), "昨天 20:00", "昨晚8点", "Yesterday at 8pm"),
  ...spellings(
    at("11:30", "10"),
    "30分钟前",
    "半小时前",
    "30 minutes ago",
    "30 mins ago",
    "30m ago",
    "今天11:30",
    "11:30",
  ),
  ...spellings(at("11:00", "10"), "1小时前", "an hour ago", "1h ago"),
  ...spellings(at("10:00"), "10:00 2026-03-01", "2026-02-28 21:00 -05:00", "Feb 28, 2026 6:00pm PST"),
  ...spellings(at("10:30", "10"), "1小时30分钟前", "1 hour 30 minutes ago", "上午10:30"),
  ...spellings(at("12:00", "10"), "刚刚", "just now"),
  ...spellings(AMBIGUOUS, "03/04/2026", "3.4.2026 10:00", "03/04/26"),
  ...spellings(
    null,
    "2026-02-30",
    "2026-13-01",
    "2026年2月30日 10:00",
    "February 30, 2026",
    "12345",
    "soon",
    "you may",
    "v1.2.3",
  ),
])("reads %s", (text, expected) => {
  expect(toDate(text, CLOCK)).toBe(expected);
});

test.each([
  ["America/Chicago", "2026-01-05 10:00 CST", "2026-01-05T10:00:00-06:00"],
  ["UTC", "2026-01-05 10:00 CST", "2026-01-05T16:00:00+00:00"],
  ["America/New_York", "2026-01-05 10:00 CST", "2026-01-05T11:00:00-05:00"],
  ["Europe/Berlin", "5 Jan 2026 10:00 IST", "2026-01-05T05:30:00+01:00"],
  ["Asia/Kolkata", "5 Jan 2026 10:00 IST", "2026-01-05T10:00:00+05:30"],
  ["Europe/Dublin", "5 Jul 2026 10:00 IST", "2026-07-05T10:00:00+01:00"],
  ["Europe/Berlin", "July 5, 2026 10:00", "2026-07-05T10:00:00+02:00"],
  ["America/New_York", "2026-03-08 02:30", "2026-03-08T03:30:00-04:00"],
  ["America/New_York", "48 hours ago", "2026-03-07T23:00:00-05:00"],
  ["America/Los_Angeles", "today", "2026-03-09"],
  ["America/Los_Angeles", "2026-03-01", "2026-03-01"],
])("in %s reads %s", (timezone, text, expected) => {
  expect(toDate(text, { ...CLOCK, timezone })).toBe(expected);
});

test.each([
  ["dd/MM/yyyy", "03/04/2026", "2026-04-03"],
  ["MM/dd/yyyy", "Posted 3/4/2026 by Li", "2026-03-04"],
  ["dd.MM.yy HH:mm", "01.03.26 10:00", at("10:00")],
  ["d MMM yyyy h:mm a", "1 Mar 2026 3:30 PM", at("15:30")],
  ["yyyy年M月d日", "日期：2026年3月1日", "2026-03-01"],
  ["dd/MM/yyyy HH:mm Z", "01/03/2026 02:00 +0000", at("10:00")],
  ["dd/MM/yyyy HH:mm z", "01/03/2026 02:00 GMT", at("10:00")],
  ["yyyy-MM-dd'T'HH:mmXXX", "2026-03-01T02:00Z", at("10:00")],
  ["dd/MM/yyyy", "01/03/2026 10:00", "2026-03-01"],
  ["dd/MM/yyyy", "31/02/2026", null],
])("by the format %s reads %s", (format, text, expected) => {
  expect(toDate(text, CLOCK, format)).toBe(expected);
});

test("an ambiguous date is null, with one warning that names the key and the cure", async () => {
  const { rows, warnings } = await extract(
    '<rows css="p"/><key id="text"/><key id="day" type="date"/>',
    "<p>03/04/2026<p>05/06/2026",
  );
  expect(rows.map(({ day }) => day)).toEqual([null, null]);
  expect(warnings).toEqual([expect.stringMatching(/"f\.day".*03\/04\/2026.*format=/)]);
});

test.each([
  ["2026-03-01 10:00", "2026-03-01T10:00:00"],
  ["2026-03-01T10:00:00-05:30", "2026-03-01T10:00:00-05:30"],
  ["Sun, 01 Mar 2026 02:00:00 GMT", "2026-03-01T02:00:00+00:00"],
  ["1772330400", "2026-03-01T02:00:00+00:00"],
  ["3小时前", "2026-03-10T01:00:00+00:00"],
])("without a time zone reads %s", (text, expected) => {
  expect(toDate(text, { now: CLOCK.now })).toBe(expected);
});
