import nodeSchedule from "node-schedule";
import pino from "pino";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { soleLeadership } from "../../../cluster/leadership.ts";
import { SluiceError } from "../../../engine/errors.ts";
import { parseAutotime } from "../../../rdf/autotime.ts";
import { ScheduledChore } from "../../../services/tasks/chores.ts";
import { RunControl } from "../../../services/tasks/run-control.ts";
import { RunRequests } from "../../../services/tasks/run-requests.ts";
import { ScheduleBook } from "../../../services/tasks/schedule-book.ts";
import { Scheduler } from "../../../services/tasks/scheduler.ts";
import { migrateTasks } from "../../../services/tasks/tables.ts";
import { onEachServiceDatabase } from "../../support/service-states.ts";

const log = pino({ level: "silent" });
const at = (time) => Date.parse(`2026-06-01T${time}Z`);

onEachServiceDatabase((nodes) => {
  beforeAll(() => migrateTasks(nodes[0]));

  /** A node's scheduler and controls for one task that is due every hour. */
  function node(db, id, leadership = soleLeadership(db)) {
    const task = { plan: { id, schedule: parseAutotime("@hourly"), timezone: "UTC" }, version: "v" };
    const control = new RunControl({ db, leadership, store: { isLeased: async () => false }, wake() {} });
    const scheduler = new Scheduler({ db, leadership, log, scheduled: () => [control.scheduled(task)] });
    onTestFinished(() => scheduler.stop());
    return { task, control, look: (time) => scheduler.look(at(time)) };
  }
  const dueTimesOf = (task) => nodes[0]("run_requests").where({ task }).orderBy("id").pluck("due");
  const finish = (task) => nodes[0]("run_requests").where({ task }).update({ status: "done" });

  test("two nodes that both believe they lead ask for one run at each due time", async () => {
    const pair = nodes.map((db) => node(db, "twice"));
    for (const time of ["08:30", "09:00", "09:00", "10:00", "10:01"]) {
      await Promise.all(pair.map(({ look }) => look(time)));
      await finish("twice");
    }
    expect(await dueTimesOf("twice")).toEqual([at("09:00"), at("10:00")]);
  });

  test("a due time that a deposed leader could not commit is fired by the next", async () => {
    const refuse = () => Promise.reject(new SluiceError("not-leader", "deposed"));
    const transaction = (action) => nodes[0].transaction((db) => action(db).then(refuse));
    await node(nodes[0], "failover").look("08:30");
    await node(nodes[0], "failover", { isLeader: true, transaction, onChange() {} }).look("09:00");
    await node(nodes[1], "failover", { ...soleLeadership(nodes[1]), isLeader: false }).look("09:00");
    expect(await dueTimesOf("failover")).toEqual([]);
    await node(nodes[1], "failover").look("09:02");
    expect(await new ScheduleBook(nodes[1]).find("task failover")).toMatchObject({ due: at("10:00") });
    expect(await dueTimesOf("failover")).toEqual([at("09:00")]);
  });

  test("a due time waits for the run in hand, and is dropped if a person stops that", async () => {
    const { task, control, look } = node(nodes[0], "long");
    for (const time of ["08:30", "09:00", "10:00", "11:00"]) await look(time);
    await finish("long");
    for (const time of ["11:20", "12:00"]) await look(time);
    vi.setSystemTime(at("12:10"));
    onTestFinished(() => void vi.useRealTimers());
    await control.stop(task);
    await look("12:11");
    expect(await dueTimesOf("long")).toEqual([at("09:00"), at("10:00")]);
    await look("13:00");
    expect((await dueTimesOf("long")).at(-1)).toBe(at("13:00"));
  });

  test("a follower does only its own chores, which neither overlap nor hide a failure", async () => {
    const [db] = nodes;
    const { promise: failing, reject: fail } = withResolvers();
    const [shared, own] = [vi.fn(() => failing), vi.fn(() => failing)];
    const chores = [
      new ScheduledChore({ name: "shared", autotime: "every 1m", run: shared }, "n1", db, log),
      new ScheduledChore({ name: "own", autotime: "every 1m", onEveryNode: true, run: own }, "n1", db, log),
    ];
    const leadership = { ...soleLeadership(db), isLeader: false };
    const scheduler = new Scheduler({ db, leadership, log, scheduled: () => chores });
    onTestFinished(() => scheduler.stop());
    for (const time of ["08:00", "08:01", "08:02"]) await scheduler.look(at(time));
    expect([shared.mock.calls.length, own.mock.calls.length]).toEqual([0, 1]);
    fail(new Error("the disk is full"));
    await chores[1].idle;
    expect(await new ScheduleBook(db).find(chores[1].name)).toMatchObject({ error: "the disk is full" });
  });

  test("after one look at the book, node-schedule fires each due time until the scheduler stops", async () => {
    const [db] = nodes;
    const fired = vi.fn();
    const schedule = { kind: "every", intervalMs: 300 };
    const item = { name: "often", schedule, isBusy: async () => false, record: async () => undefined, fired };
    const scheduler = new Scheduler({ db, leadership: soleLeadership(db), log, scheduled: () => [item] });
    // Only the test moves the clock, so no due time can pass before its job is made.
    const start = Date.now();
    vi.setSystemTime(start);
    onTestFinished(() => void vi.useRealTimers());
    const jobs = () => Object.values(nodeSchedule.scheduledJobs).map((job) => job.nextInvocation()?.getTime());
    await scheduler.look(start);
    for (const count of [1, 2]) {
      await vi.waitFor(() => expect(jobs()).toContain(start + count * 300), { timeout: 20_000 });
      vi.setSystemTime(start + count * 300);
      await vi.waitFor(() => expect(fired).toHaveBeenCalledTimes(count), { timeout: 20_000 });
    }
    await scheduler.stop();
    expect(jobs()).not.toContain(start + 900);
  });

  test("pruning keeps each task's newest requests", async () => {
    const request = { task: "old", requested_by: "a", version: "v", trigger: "t", status: "done", requested_at: 0 };
    await nodes[0]("run_requests").insert(Array.from({ length: 103 }, (_, due) => ({ ...request, due })));
    await new RunRequests(nodes[0]).prune();
    const kept = await dueTimesOf("old");
    expect([kept.length, kept[0]]).toEqual([100, 3]);
  });
});

function withResolvers() {
  let reject;
  return { promise: new Promise((_, fail) => (reject = fail)), reject };
}
