import { EFFECT } from "../../engine/contracts/filter-thread.ts";
import { inputFor } from "../../filters/page/class-input.ts";
import { OpenPage } from "../../filters/page/open-page.ts";

/** Gives one page to a FilterThread instance in this thread, and sorts what it yields into rows and effects. */
export async function runClass(
  instance,
  content,
  { url = "https://site.example/", contentType = "", status = 200, ...settings } = {},
) {
  const page = new OpenPage({ url, contentType, bytes: Buffer.from(content) }, status);
  const [rows, effects] = [[], []];
  for await (const output of await instance.run(
    inputFor(page, undefined, { now: Date.UTC(2026, 2, 1), ...settings }),
  )) {
    if (EFFECT in output) effects.push(output[EFFECT]);
    else rows.push(output);
  }
  return { rows, effects };
}
