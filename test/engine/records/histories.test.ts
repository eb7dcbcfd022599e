import { test } from "vitest";
import { playInProcess } from "./in-process.ts";

// `node bench/histories.mjs` plays many more, and through the command on each database.
// In 3213 a notice follows a run with drift. In 9552 a redesign falls between a resumed run's two readings of a page.
// In 5587 a redesign begins in the last pages of a resumed run, and lasts.
// In 8365 a record leaves the site while a version from before an edit is set aside.
test.each([...Array(30).keys(), 3213, 5587, 8365, 9552])(
  "history %i erases no value, and ends with the table equal to the site",
  (seed) => playInProcess(seed),
);
