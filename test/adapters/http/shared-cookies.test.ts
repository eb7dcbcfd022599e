import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { Cookies } from "../../../adapters/http/cookies.ts";
import { chain } from "../../../adapters/http/exchange.ts";
import { Politeness } from "../../../adapters/http/politeness.ts";
import { SharedCookies } from "../../../adapters/http/shared-cookies.ts";
import { UnavailableError } from "../../../engine/errors.ts";

const TERM_MS = 200;

test("a request whose cookies were held up by an outage waits for a new share of the host", async () => {
  const database = { isAway: false, hasBeenAway: false, entry: { revision: 0 } };
  const politeness = new Politeness();
  onTestFinished(() => politeness.close());
  await politeness.share({
    termMs: TERM_MS,
    async read([host]) {
      if (database.isAway) throw new UnavailableError("unavailable", "away");
      return { now: performance.now(), entries: [{ ...database.entry, host }] };
    },
    write: async ([entry]) => new Set([(database.entry = entry).host]),
  });
  // The cookies are the first to come back.
  async function read() {
    if (database.hasBeenAway) return;
    database.isAway = database.hasBeenAway = true;
    await sleep(2 * TERM_MS);
    setImmediate(() => (database.isAway = false));
  }
  const sessions = {
    alone: (action) => action(),
    encryptOld() {},
    current: async () => ({ id: "s", isInUse: true }),
    read,
  };
  const cookies = new SharedCookies(new Cookies(), sessions);
  await cookies.open("", false);
  const steps = [
    politeness.middleware({ concurrency: 1, delayMs: 0 }, new AbortController().signal),
    cookies.middleware,
  ];
  const send = chain(steps, async () => ({ status: 200, wasAway: database.isAway }));
  expect(await send({ url: new URL("http://site.example/") })).toMatchObject({ wasAway: false });
});
