import fc from "fast-check";
import { expect, test } from "vitest";
import { nextCronTime, nextDue } from "../../engine/due-times.ts";
import { parseAutotime } from "../../rdf/autotime.ts";

const NEW_YORK = "America/New_York";

function dueTimes(autotime, zone, from, count) {
  const times = [];
  for (let at = Date.parse(from); times.length < count;) times.push((at = nextDue(parseAutotime(autotime), zone, at)));
  return times;
}

test.each([
  ["an hour", "7", "Asia/Shanghai", "2026-01-01T07:00+08:00", ["2026-01-02T07:00+08:00", "2026-01-03T07:00+08:00"]],
  ["midnight", "0", "UTC", "2026-12-31T23:59:59.999Z", ["2027-01-01T00:00Z"]],
  ["a time", "07:30", "Asia/Kathmandu", "2026-01-01T00:00Z", ["2026-01-01T07:30+05:45"]],
  ["weekdays", "0 9 * * mon-fri", NEW_YORK, "2026-03-06T10:00-05:00", ["2026-03-09T09:00-04:00"]],
  ["seconds", "*/20 * * * * *", "UTC", "2026-01-01T00:00:19.5Z", ["2026-01-01T00:00:20Z", "2026-01-01T00:00:40Z"]],
  ["a nickname", "@monthly", "Europe/Berlin", "2026-03-15T00:00Z", ["2026-04-01T00:00+02:00"]],
  ["a leap day", "0 0 29 2 *", NEW_YORK, "2026-07-01T00:00Z", ["2028-02-29T00:00-05:00"]],
  ["a month's last day", "0 12 L * *", "UTC", "2026-02-01T00:00Z", ["2026-02-28T12:00Z", "2026-03-31T12:00Z"]],
  ["a skipped time", "02:30", NEW_YORK, "2026-03-07T12:00Z", ["2026-03-08T03:30-04:00", "2026-03-09T02:30-04:00"]],
  ["a skipped time, from just after the jump", "02:30", NEW_YORK, "2026-03-08T03:10-04:00", ["2026-03-08T03:30-04:00"]],
  ["a skipped midnight", "0", "America/Santiago", "2026-09-05T12:00Z", ["2026-09-06T01:00-03:00"]],
  ["a repeated time", "01:30", NEW_YORK, "2026-10-31T12:00Z", ["2026-11-01T01:30-04:00", "2026-11-02T01:30-05:00"]],
  ["a repeated time, from inside the repeat", "01:30", NEW_YORK, "2026-11-01T01:10-05:00", ["2026-11-02T01:30-05:00"]],
  ["a repeated time, from far away", "30 1 1 11 *", NEW_YORK, "2026-01-01T00:00Z", ["2026-11-01T01:30-04:00"]],
  ["each hour, in the repeat", "@hourly", NEW_YORK, "2026-11-01T01:00-04:00", ["2026-11-01T01:00-05:00"]],
  ["each hour, over the jump", "15 * * * *", NEW_YORK, "2026-03-08T01:15-05:00", ["2026-03-08T03:15-04:00"]],
  ["an interval, over the jump", "every 2h", NEW_YORK, "2026-03-08T01:00-05:00", ["2026-03-08T04:00-04:00"]],
])("finds the due times of %s", (_, autotime, zone, from, expected) => {
  expect(dueTimes(autotime, zone, from, expected.length)).toEqual(expected.map(Date.parse));
});

test("-1 is never due", () => {
  expect(nextDue(parseAutotime("-1"), "UTC", 0)).toBeUndefined();
});

test.each(["61 * * * *", "0 0 30 2 *"])("refuses %s", (expression) => {
  expect(() => nextCronTime(expression, "UTC")).toThrow("never fires");
});

test("a daily time comes once a day around a change of the clocks, from wherever it is looked for", () => {
  const changes = fc.constantFrom(
    [NEW_YORK, "2026-03-08T07:00Z"],
    [NEW_YORK, "2026-11-01T06:00Z"],
    ["Europe/London", "2026-10-25T01:00Z"],
    ["Australia/Lord_Howe", "2026-04-04T15:00Z"],
    ["Australia/Lord_Howe", "2026-10-03T15:30Z"],
    ["America/Havana", "2026-11-01T05:00Z"],
    ["Antarctica/Troll", "2026-03-29T01:00Z"],
  );
  const hours = fc.constantFrom("0", "00:30", "1", "01:45", "2", "02:15", "3", "23:30");
  const minutesOff = fc.integer({ min: -180, max: 180 });
  const property = fc.property(changes, hours, minutesOff, ([timeZone, change], autotime, minutes) => {
    const times = dueTimes(autotime, timeZone, new Date(Date.parse(change) - 2.5 * 86_400_000).toISOString(), 5);
    const days = times.map((at) => Date.parse(new Date(at).toLocaleDateString("en-CA", { timeZone })) / 86_400_000);
    expect(days.map((day) => day - days[0])).toEqual([0, 1, 2, 3, 4]);
    const from = Date.parse(change) + minutes * 60_000;
    expect(nextDue(parseAutotime(autotime), timeZone, from)).toBe(times.find((at) => at > from));
  });
  fc.assert(property, { seed: 8, numRuns: 60 });
});
