import { expect, test } from "vitest";
import { refuseTooNewAddon } from "../../../adapters/state/sqlite-addon.ts";

test("only better-sqlite3 13 or later on Node 20 is refused", () => {
  expect(() => refuseTooNewAddon("20.20.2", () => "13.0.1")).toThrow(/13\.0\.1 needs Node 22.*Node 20\.20\.2/);
  expect(() => refuseTooNewAddon("20.20.2", () => "12.11.1")).not.toThrow();
  expect(() => refuseTooNewAddon("22.12.0", () => "13.0.1")).not.toThrow();
});
