import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { Politeness } from "../../../adapters/http/politeness.ts";
import { shareHosts } from "../../../adapters/state/shared-hosts.ts";
import { StateFolder } from "../../../adapters/state/state-folder.ts";
import { workspace } from "../../support/workspace.ts";

test("those who share a state folder's hosts keep to a host's concurrency together", async () => {
  const folder = new StateFolder(workspace().dir);
  let [active, most] = [0, 0];
  const send = async () => {
    most = Math.max(most, ++active);
    await sleep(20);
    active--;
    return { status: 200 };
  };
  const crawl = async () => {
    const politeness = new Politeness();
    const leave = await shareHosts(politeness, folder);
    const pass = politeness.middleware({ concurrency: 2, delayMs: 0 }, new AbortController().signal);
    await Promise.all(Array.from({ length: 6 }, () => pass({ url: new URL("http://a.test/") }, send)));
    await politeness.close();
    await leave();
  };
  await Promise.all([crawl(), crawl(), crawl()]);
  expect(most).toBe(2);
});
