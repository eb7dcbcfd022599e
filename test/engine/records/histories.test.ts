import { test } from "vitest";
import { playInProcess } from "./in-process.ts";

// `node bench/histories.mjs` plays many more, and through the command on each database.
test.each(Array.from({ length: 30 }, (_, seed) => seed))(
  "history %i erases no value, and ends with the table equal to the site",
  (seed) => playInProcess(seed),
);
