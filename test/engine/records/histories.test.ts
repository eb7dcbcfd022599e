import { test } from "vitest";
import { playInProcess } from "./in-process.ts";

// `node bench/histories.mjs` plays many more, and through the command on each database.
// In the last, the site is redesigned between a resumed run's two readings of a page.
test.each([...Array(30).keys(), 9552])(
  "history %i erases no value, and ends with the table equal to the site",
  (seed) => playInProcess(seed),
);
