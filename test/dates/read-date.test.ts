import { expect, test } from "vitest";
import { readDate } from "../../dates/read-date.ts";
import { readByFormat } from "../../filters/keys/date-format.ts";
import { CLOCK, extract } from "../filters/page/extract.ts";

const AMBIGUOUS = "order";
function toDate(text, clock, format) {
  const { value, refusal } = format ? readByFormat(text, format, clock) : readDate(text, clock);
  return value ?? (refusal === "order" ? AMBIGUOUS : null);
}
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
    "2026-03-01T02:00:00.000+00:00",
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
  ...spellings(at("12:00", "10"), "刚刚", "just now", "几秒前"),
  ...spellings(AMBIGUOUS, "03/04/2026", "25/03/26", "03/04/26"),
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
  ["dd/MM/yyyy HH:mm", "01/03/2026 02:00 UTC", at("10:00")],
  ["dd/MM/yyyy hh:mm", "01/03/2026 12:30", at("12:30")],
  ["dd/MM/yyyy hh:mm", "01/03/2026 03:30 PM", at("15:30")],
  ["d. MMMM yyyy", "1. März 2026", "2026-03-01"],
  ["dd/MM", "30/12", "2025-12-30"],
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

test.each([
  // Languages, on a page that declares none.
  ...spellings(
    at("10:30", "03"),
    "3. März 2026, 10:30 Uhr",
    "mardi 3 mars 2026 à 10h30",
    "3 de marzo de 2026, 10:30",
    "3 марта 2026 г. в 10:30",
    "2026. március 3. 10:30",
    "٣ مارس ٢٠٢٦ ١٠:٣٠ ص",
    "2026년 3월 3일 오전 10시 30분",
    "10:30, ngày 3 tháng 3 năm 2026",
    "03.03.2026 klo 10.30",
    "3 Mart 2026 - 10:30",
    "Di, 03 Mrz 2026 03:30:00 +0100",
  ),
  ...spellings(
    "2026-01-05",
    "5 GENNAIO 2026",
    "5 sty 2026",
    "05-Jan-26",
    "Jan 5, '26",
    "2026-Jan-05",
    "5.1.2026",
    "2026 01 05",
    "January 5–8, 2026",
    "5–8 January 2026",
    "Jan 5 - Feb 2, 2026",
  ),
  ...spellings(
    at("20:00"),
    "1 mars 2026 8:00 em",
    "1 марта 2026, 8:00 вечера",
    "March 1, 2026 at 8:00 in the evening",
    "2026年3月1日 午後8時",
    "2026-03-01T20",
    "8pm on March 1, 2026",
  ),
  // Eras.
  ...spellings(
    "2024-01-05",
    "民國113年1月5日",
    "中華民國一百一十三年一月五日",
    "113年1月5日",
    "113/01/05",
    "令和6年1月5日",
    "R6.1.5",
    "5 มกราคม 2567",
    "۱۴۰۲/۱۰/۱۵",
    "۱۵ دی ۱۴۰۲",
  ),
  ["令和元年5月1日", "2019-05-01"],
  ["民國99年1月5日", "2010-01-05"],
  // Invisible marks, and fractions of a second.
  ...spellings(
    at("10:30"),
    "\u200e2026\u200e年\u200e3\u200e月\u200e1\u200e日 \u200e10:30",
    "2026-03-\u200b01\u00a010:30",
  ),
  ...spellings("2026-03-01T10:00:00.120+08:00", "2026-03-01T02:00:00.12Z", "1772330400120", "2026-03-01 10:00:00,120"),
  // Zones.
  ...spellings(
    at("10:00"),
    "Sun, 01 Mar 2026 02:00:00 UT",
    "Sun, 01 Mar 2026 02:00:00 Z",
    "2026-03-01 04:00 MEST",
    "2026-02-28 21:00 ET",
    "Feb 28, 2026 6:00 pm Pacific",
    "Feb 28, 2026 8pm (Central) | Online",
    "March 1, 2026 10am Central Park",
    "Feb 28, 2026 9pm Eastern Time",
    "美东时间2026年2月28日21:00",
    "北京时间3月1日10时",
    "2026-03-01 03:00 Europe/Berlin",
    "2026-03-01T03:00:00+01:00[Europe/Paris]",
    "1. März 2026 um 03:00 Mitteleuropäische Normalzeit",
    "2026-03-01 07:30 UTC+5:30",
    "2026-03-01 09:00 WIB",
    "2026-03-01 02:00 UTC+0",
    "发布时间：2026-03-01 10:00 来源：新华社 阅读：1234",
  ),
  ["2026-07-01 08:00 ET", "2026-07-01T20:00:00+08:00"],
  ...spellings(
    at("10:00"),
    "9:00 PM, Feb 28, 2026 EST",
    "02:00 1 March 2026 +0000",
    "UTC 2026-03-01 02:00",
    "9:00 PM, Feb 28, 2026 (ET)",
  ),
  // Other words and numbers beside a date.
  ...spellings(
    at("10:00"),
    "2026-03-01 10:00 IP属地：北京",
    "2026-03-01 10:00 IT之家",
    "2026-03-01 10:00 赞 +1",
    "MARCH 1, 2026 AT 10:00",
    "1 de março de 2026, 10:00 em Lisboa",
    "PublishedMar 1, 202610:00 AM",
  ),
  ["Mar 1, 08:00 PMMar 1, 08:00 PM", at("20:00")],
  ...spellings("2026-03-01", "2026-03-01 收盘 12.50", "1 Mar 20261 Mar 2026", "March 1, 2026 · 5 min read"),
  ["2026-03-01 04:00 GMT + 2", at("10:00")],
  ["03.01 10:00", AMBIGUOUS],
  // From the clock.
  ...spellings(
    at("10:30", "10"),
    "1个半小时前",
    "一个半小时前",
    "1.5小时前",
    "90分钟前",
    "an hour and a half ago",
    "vor 90 Minuten",
    "il y a 90 minutes",
    "90 минут назад",
    "90분 전",
    "1時間30分前",
  ),
  ...spellings(
    at("10:30", "09"),
    "gestern, 10:30 Uhr",
    "hier à 10h30",
    "ayer a las 10:30",
    "вчера в 10:30",
    "昨日 10:30",
  ),
  ...spellings("2026-03-06", "上周五", "last Friday", "hace 4 días", "Posted 4 days ago by Li"),
  ["mar. 6 janv.", "2026-01-06"],
  ["tra 13 giorni", "2026-03-23"],
  ["in 2 days", "2026-03-12"],
  // A day without a year is the nearest, on its weekday if it has one.
  ...spellings("2025-11-20", "11-20", "11月20日", "Nov 20", "20. November", "20.11.", "11/20"),
  ...spellings("2026-06-20", "06-20", "6月20日", "June 20", "20 juin"),
  ...spellings("2025-06-20", "Friday, June 20", "去年6月20日"),
])("reads %s", (text, expected) => {
  expect(toDate(text, CLOCK)).toBe(expected);
});

test.each([
  ...spellings(
    "blank",
    "0001-01-01T00:00:00Z",
    "Mon, 01 Jan 0001 00:00:00 +0000",
    "0000-00-00 00:00:00",
    "1/1/0001 12:00:00 AM",
    "1970-01-01T00:00:00Z",
    "/Date(-62135596800000)/",
    "-0001-11-30 00:00:00",
    "Wed, 30 Nov -0001 00:00:00 +0000",
    "0",
  ),
  ...spellings(
    "zone",
    "2026-03-01 10:00 XYZT",
    "2026-03-01 10:00 Mars Standard Time",
    "2026-03-01 10:00 +2500",
    "2026-03-01 10:00 EST+5",
  ),
  ...spellings(
    "time",
    "2026-03-01 25:00",
    "2026-03-01 10:61",
    "2026年3月1日 8点差5分",
    "March 1, 2026, 45 comments, length 10:30",
  ),
  ...spellings("calendar", "农历3月5日", "5/3/2569", "1447/9/16 هـ"),
  ...spellings("language", "5 listopada 2026"),
  ...spellings(
    "unread",
    "3 Blorp 2024, 10:30",
    "Monday 10:30",
    "6年1月5日",
    "Mar 5 (updated Mar 7, 2026)",
    "上月5日",
    "Issue 3 - 5 March 2026",
    "today's special offers",
    "2026年2月30日 10:00",
    "14 Blorp 昨天",
  ),
])("refuses %s", (text, refusal) => {
  expect(readDate(text, CLOCK)).toEqual({ refusal });
});

test("refuses CST where the task's zone and the page's country disagree", () => {
  expect(readDate("March 5, 2026 10:30 AM CST", { ...CLOCK, language: "en-US" })).toEqual({ refusal: "zone" });
});

test.each([
  ["pl", "5 listopada 2026", "2026-11-05"],
  ["hr", "5 listopada 2026", "2026-10-05"],
  ["en-GB", "03/04/2026", "2026-04-03"],
  ["en-US", "03/04/26", "2026-03-04"],
  ["en", "03/04/2026", AMBIGUOUS],
  ["zh-CN", "26/03/04", "2026-03-04"],
  ["zh-CN", "03/04 10:00", "2026-03-04T10:00:00"],
  ["zh-CN", "Sun Mar 01 10:00:00 CST 2026", "2026-03-01T10:00:00+08:00"],
  ["en-US", "Sun Mar 01 10:00:00 CST 2026", "2026-03-01T10:00:00-06:00"],
  ["", "Sun Mar 01 10:00:00 CST 2026", null],
  ["zh-TW", "99年12月31日", "2010-12-31"],
  ["zh-CN", "99年12月31日", "1999-12-31"],
  ["ja", "2024年(令和6年)1月5日", "2024-01-05"],
  ["ja", "令和6(2024)年1月5日", "2024-01-05"],
  ["", "12 ARALIK 2024", "2024-12-12"],
  ["no such language!", "6 March 2026", "2026-03-06"],
])("in the language %s reads %s", (language, text, expected) => {
  expect(toDate(text, { now: CLOCK.now, language })).toBe(expected);
});
