import { expect, onTestFinished, test, vi } from "vitest";
import { HostPace } from "../../../engine/schedule/host-pace.ts";

test("a host earns room by finishing jobs, up to a bound, and loses it when it slows down", () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const pace = new HostPace();
  const busyAfter = (ms) => {
    vi.advanceTimersByTime(ms);
    return Object.fromEntries(pace.discount(new Map([["slow", 8]]), 3));
  };
  for (const host of ["slow", "fast", "fast", "fast", "fast"]) pace.finished(host);
  expect([busyAfter(1100), busyAfter(1100)]).toEqual([{ slow: 7, fast: -3 }, { slow: 8 }]);
});
