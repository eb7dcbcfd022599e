import { beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { RecordView } from "../../../engine/records/record-view.ts";
import { Keyring } from "../../../services/keys/keyring.ts";
import { SubscriptionSink } from "../../../services/subscriptions/sink.ts";
import { Subscriptions } from "../../../services/subscriptions/subscriptions.ts";
import { afterAttempt } from "../../../services/subscriptions/webhooks/backoff.ts";
import { callWebhook } from "../../../services/subscriptions/webhooks/call.ts";
import { WebhookSender } from "../../../services/subscriptions/webhooks/sender.ts";
import * as outbox from "../../../services/subscriptions/webhooks/outbox.ts";
import { signedHeaders } from "../../../services/subscriptions/webhooks/signature.ts";
import { Users } from "../../../services/users/users.ts";
import { onEachServiceDatabase } from "../../support/service-states.ts";
import { answer, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";

const eventually = (read) => expect.poll(read, { timeout: 60_000 });

test("signs the example of Standard Webhooks", () => {
  const secret = ["whsec", "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"].join("_");
  expect(
    signedHeaders(secret, "msg_p5jXN8AQM9LWM0D4loKWxJek", '{"test": 2432232314}', 1_614_265_330_500),
  ).toMatchObject({
    "webhook-timestamp": "1614265330",
    "webhook-signature": "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=",
  });
});

test.each([
  [{ status: 204 }, 1, { status: "delivered", restMs: 0 }],
  [{ status: 302 }, 1, { status: "pending", dueAt: 5000, restMs: 0 }],
  [{}, 2, { status: "pending", dueAt: 300_000, restMs: 5000 }],
  [{ status: 429, retryAfter: "120" }, 1, { restMs: 120_000 }],
  [{ status: 503, retryAfter: "Thu, 01 Jan 1970 00:01:00 GMT" }, 1, { restMs: 60_000 }],
  [{ status: 503, retryAfter: "99999999" }, 1, { restMs: 3_600_000 }],
  [{ status: 500 }, 9, { status: "pending", dueAt: 86_400_000 }],
  [{ status: 500 }, 10, { status: "failed" }],
  [{ status: 410 }, 1, { status: "pending", isGone: true }],
])("after %j at attempt %i", (outcome, attempts, step) =>
  expect(afterAttempt(outcome, attempts, 0, 0)).toMatchObject(step),
);

test("calls a private host only if it is allowed, and follows no redirect", async () => {
  const site = await serve({ "/hook": answer(307, { location: "/other" }) });
  const message = { url: `http://ann:p%40ss@${site.host}/hook#part`, secret: "whsec_YQ==", id: "1", body: "{}" };
  expect((await callWebhook(message, [])).description).toContain("webhookHosts");
  expect((await callWebhook(message, [site.host])).status).toBe(307);
  expect(site.requests).toMatchObject([{ url: "/hook", headers: { authorization: `Basic ${btoa("ann:p@ss")}` } }]);
});

onEachServiceDatabase((nodes) => {
  const ann = { name: "ann", role: "editor" };
  let subscriptions, keyring;
  beforeAll(async () => {
    keyring = await Keyring.open(nodes[0], { file: "one", cluster: "ours" });
    subscriptions = await Subscriptions.open(nodes[0], keyring);
    await (await Users.open(nodes[0])).add({ ...ann, password: "long enough" }, "test");
  });
  beforeEach(async () => void (await nodes[0]("subscriptions").delete()));

  const deliveries = async (id) =>
    (await outbox.listDeliveries(nodes[0], await subscriptions.get(id, ann), { limit: 1000 })).items;
  async function hookWith(url, count) {
    const { id } = await subscriptions.add({ webhook: { url } }, ann);
    const events = Array.from({ length: count }, (_, n) => ({
      subscription: id,
      type: "test",
      identity: [n],
      data: { n },
    }));
    await Promise.all(nodes.map((node) => node.transaction((db) => outbox.enqueue(db, events))));
    return id;
  }
  test("a webhook's address and secret are stored encrypted, and any one passphrase may change", async () => {
    const url = "https://hooks.example/T0/pathIsThePassword";
    const { id, signingSecret } = await subscriptions.add({ webhook: { url } }, ann);
    expect(JSON.stringify(await nodes[0]("subscriptions"))).not.toMatch(/whsec|pathIs/);
    const readWith = async (passphrases) => {
      const found = await (await Subscriptions.open(nodes[1], await Keyring.open(nodes[1], passphrases))).get(id, ann);
      return [found.webhook.url, found.signingSecret];
    };
    expect(await readWith({ file: "one", cluster: "new" })).toEqual([url, signingSecret]);
    expect(await readWith({ another: "two", cluster: "new" })).toEqual([url, signingSecret]);
    expect(await readWith({ cluster: "ours" })).toEqual(["https://hooks.example", undefined]);
  });

  function startSenders() {
    const errors = [];
    const log = { error: ({ err }) => errors.push(err) };
    const options = { log, allowedHosts: async () => ["127.0.0.1"], onAttempt() {} };
    const senders = nodes.map((db) => new WebhookSender({ db, keyring, ...options }));
    for (const sender of senders) sender.start();
    onTestFinished(async () => {
      await Promise.all(senders.map((sender) => sender.stop()));
      vi.useRealTimers();
      expect(errors).toEqual([]);
    });
    return (ms) => {
      vi.setSystemTime(Date.now() + ms);
      for (const sender of senders) sender.wake();
    };
  }

  test("two nodes deliver each event once and in order, past a receiver that hangs", async () => {
    let release;
    const site = await serve({ "/quick": "ok", "/slow": () => new Promise((resolve) => (release = resolve)) });
    await hookWith(`${site.url}/slow`, 1);
    const id = await hookWith(`${site.url}/quick`, 25);
    startSenders();
    await eventually(() => outbox.countUndelivered(nodes[0], id)).toEqual({ pending: 0, failed: 0 });
    const sent = site.requests.filter(({ url }) => url === "/quick").map(({ body }) => JSON.parse(body).data.n);
    expect([sent, site.hits("/slow")]).toEqual([[...Array(25).keys()], 1]);
    release("ok");
  });

  test("retries under one id, gives up, can be asked again, and pauses at 410", async () => {
    let status = 500;
    const site = await serve({ "/": (seen, response) => answer(status)(seen, response) });
    const id = await hookWith(site.url, 1);
    const later = startSenders();
    for (let attempts = 1; attempts <= 10; attempts++) {
      await eventually(() => deliveries(id)).toMatchObject([{ attempts, outcome: "HTTP 500" }]);
      later(27 * 3_600_000);
    }
    expect(await deliveries(id)).toMatchObject([{ status: "failed" }]);
    status = 410;
    await outbox.retryDeliveries(nodes[0], id);
    later(0);
    await eventually(async () => (await subscriptions.get(id, ann)).pausedBy).toBe("receiver");
    later(40 * 86_400_000);
    await outbox.pruneDeliveries(nodes[0]);
    status = 200;
    await subscriptions.change(id, { paused: false }, ann);
    later(0);
    await eventually(() => deliveries(id)).toMatchObject([{ status: "delivered" }]);
    expect(site.requests).toHaveLength(12);
    expect(new Set(site.requests.map(({ headers, body }) => headers["webhook-id"] + body)).size).toBe(1);
    later(31 * 86_400_000);
    await outbox.pruneDeliveries(nodes[0]);
    expect(await deliveries(id)).toEqual([]);
  });

  test("a batch that is given again, after a crash, adds nothing", async () => {
    const { dir } = workspace();
    const webhook = { url: "https://hooks.test/" };
    const ofTask = await subscriptions.add({ task: "t", webhook }, ann);
    const ofSearch = await subscriptions.add({ search: { q: "even" }, webhook }, ann);
    const layout = { task: "t", columns: [{ name: "n", filter: "f", id: "n" }] };
    const records = Array.from({ length: 600 }, (_, n) => {
      const payload = { now: 0, lineage: [{ filter: "f", values: { n } }], branches: {} };
      return {
        record: new RecordView(layout, {}, payload, { hashcode: `h${n}`, digest: "d" }),
        change: "new",
        news: "new",
      };
    });
    const documentsOf = ({ hashcode, values }) => [{ id: hashcode, fields: { title: values.n % 2 ? "odd" : "even" } }];
    for (const [index, db] of nodes.entries()) {
      const sink = new SubscriptionSink({ task: "t", db, index: { folder: dir, documentsOf } });
      await sink.accept(records.slice(0, index === 0 ? 550 : 600));
    }
    expect([(await deliveries(ofTask.id)).length, (await deliveries(ofSearch.id)).length]).toEqual([600, 300]);
  });
});
