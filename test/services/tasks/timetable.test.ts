import { expect, test } from "vitest";
import { parseAutotime } from "../../../rdf/autotime.ts";
import { decide } from "../../../services/tasks/timetable.ts";

const DAY = "2026-06-01T";

/** Looks at each time, written as "09:00" with "busy", "paused" or "=new autotime" after it. Gives those that fire. */
function firings(autotime, looks) {
  let kept;
  return looks.flatMap((look) => {
    const [time, note = ""] = look.split(/ (.*)/);
    if (note.startsWith("=")) autotime = note.slice(1);
    const situation = { now: Date.parse(`${DAY}${time}Z`), isBusy: note === "busy", isPaused: note === "paused" };
    const { fire, next } = decide({ schedule: parseAutotime(autotime), timezone: "UTC" }, kept, situation);
    kept = next ?? kept;
    return fire === undefined ? [] : `${time} for ${new Date(fire).toISOString().slice(11, 16)}`;
  });
}

test.each([
  ["a new task waits for its time", "9", ["08:00", "08:59", "09:00", "09:00", "09:01"], ["09:00 for 09:00"]],
  ["a time that passed before the task came is not owed", "9", ["10:00", "23:00"], []],
  ["-1 never fires", "-1", ["00:00", "23:59"], []],
  [
    "an interval keeps its beat however late each look is",
    "every 15m",
    ["08:05", "08:19", "08:22", "08:34", "08:35"],
    ["08:22 for 08:20", "08:35 for 08:35"],
  ],
  [
    "downtime is followed by one run",
    "every 10m",
    ["08:00", "13:03", "13:03", "13:04", "13:10"],
    ["13:03 for 08:10", "13:10 for 13:10"],
  ],
  ["so it is for cron", "*/5 * * * *", ["08:01", "20:02", "20:03", "20:04"], ["20:02 for 08:05"]],
  [
    "a long run is not overlapped, and is followed by one run",
    "every 10m",
    ["08:00", "08:10", "08:20 busy", "08:30 busy", "08:34", "08:35"],
    ["08:10 for 08:10", "08:34 for 08:20"],
  ],
  [
    "a pause is not made up for",
    "@hourly",
    ["08:30", "08:40 paused", "11:00 paused", "11:30", "12:00"],
    ["12:00 for 12:00"],
  ],
  ["an edit takes effect at once", "9", ["08:00", "08:30 =08:45", "08:45", "09:00"], ["08:45 for 08:45"]],
  ["a clock that is set back fires nothing twice", "9", ["08:00", "09:00", "08:58", "09:00"], ["09:00 for 09:00"]],
  ["a clock that was far ahead holds nothing up", "every 10m", ["20:00", "08:00", "08:10"], ["08:10 for 08:10"]],
])("%s", (_, autotime, looks, expected) => {
  expect(firings(autotime, looks)).toEqual(expected);
});
