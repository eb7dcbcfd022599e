// Makes the parts of a run, and ties them together.
import type { Plan } from "../../rdf/plan.ts";
import type { Changes, Collision, StoredRun, TaskLease } from "../contracts/run-store.ts";
import type { RecordSink, Target } from "../contracts/target.ts";
import { UnreadPages } from "../coverage/unread-pages.ts";
import { BASELINE_SPACE, noteStop } from "../drift/memory.ts";
import { codeOf, messageOf } from "../errors.ts";
import { describeCollision } from "../publish/collisions.ts";
import { Journal } from "../publish/journal.ts";
import { memoryOf, recognizeBlocks } from "../publish/known-blocks.ts";
import { type Tally, Writer } from "../publish/writer.ts";
import { type ReadContext, readContextOf } from "../read/context.ts";
import { layoutOf } from "../records/record-view.ts";
import { PageKeeper } from "../schedule/page-keeper.ts";
import { SuspectWatch } from "../suspects/watch.ts";
import { localReaders, PooledReaders } from "../workers/readers.ts";
import type { WriterListener } from "../workers/writer-thread.ts";
import type { RunContext } from "./context.ts";
import { type Dependencies, mayHoldRecords } from "./dependencies.ts";
import { type OpenOptions, openRun, recordFailedLogin } from "./open-run.ts";
import { readsOf } from "./reads.ts";
import type { Reporter } from "./reporter.ts";

const SCRUBBED_SPACE = "scrubbed 1";

export interface RunOwner {
  reporter: Reporter;
  stop: AbortController;
  /** The owner closes what is added here. */
  resources: { close(): Promise<void> }[];
  onRun(run: StoredRun): void;
  onCommit(changes: Changes): void;
  onPublished(tally: Tally): void;
}

/** Connects first, so that a database that fails leaves no run behind, and a login that fails spoils none. */
export async function connectRun(
  written: Plan,
  world: Dependencies,
  lease: TaskLease,
  options: OpenOptions,
  owner: RunOwner,
): Promise<RunContext> {
  const { store, workers } = world;
  const { reporter, resources, stop } = owner;
  const [{ notice, warn, redact }, { signal }] = [reporter, stop];
  await world.checkOwner();
  const listener: WriterListener = {
    notice,
    warn,
    fail: (error) => stop.abort(error),
    onPublished: (tally) => owner.onPublished(tally),
  };
  const writing = world.writer?.open(written, listener, signal);
  if (writing) resources.push(writing);
  const fetcher = await world.createFetcher(signal, lease.shared && { shared: lease.shared, warn });
  resources.push(fetcher);
  const targets = new Map<string, Target>();
  for (const block of written.blocks.filter(({ connection }) => connection)) {
    const target = await (writing ?? world).createTarget(block, signal);
    if (!writing) resources.push(target);
    targets.set(block.id, target);
    await target.connect();
  }
  const sinks: RecordSink[] = (await (writing ?? world).openSinks()) ?? [];
  resources.push(...sinks);
  const knownSince = await recognizeBlocks(written, options.source.params, store, targets);
  const layout = layoutOf(knownSince(Date.now()));
  await fetcher.open().catch(async (error: unknown) => {
    if (codeOf(error) === "login") {
      const [url, message] = [redact(written.login?.url ?? ""), redact(messageOf(error))];
      const problem = { kind: "page" as const, filter: "login", url, code: "login", message };
      const run = await recordFailedLogin(written, store, lease, { ...options, layout }, problem);
      if (run) owner.onRun(run);
    }
    throw error;
  });

  const { state, ...timeline } = await openRun(written, store, lease, { ...options, layout }, notice);
  const { run } = state;
  const plan = knownSince(run.startedAt);
  owner.onRun({ ...run, counts: await state.counts() });
  reporter.problems(await store.problems(run.id));
  const clock = { now: plan.replayAt ?? run.startedAt, timezone: plan.timezone, localZone: plan.localZone };
  const facts = { plan, run, clock, resumedAt: timeline.resumedAt };
  const collided = new Set<string>();
  const journal: Journal = new Journal(
    state,
    { commit: (changes) => writer.commit(changes) },
    async (changes, collisions) => {
      owner.onCommit(changes);
      for (const collision of collisions) {
        const warning = await noteCollision(read, journal, collision, collided);
        if (warning) warn(warning);
      }
    },
  );
  const read = readContextOf(facts, readsOf(store, state, journal, fetcher, plan.blocks));
  const keeper = new PageKeeper(plan, run, journal);
  const isUpgraded = plan.secrets.length > 0 && plan.blocks.some(({ past }) => past.upgradedAt !== undefined);
  if (isUpgraded && !(await state.recall(SCRUBBED_SPACE)).isDone) {
    await world.scrub?.(plan, warn);
    journal.add({ memory: [{ space: SCRUBBED_SPACE, key: "isDone", value: true }] });
  }
  const desk = mayHoldRecords(plan) ? await world.openDesk?.(plan, signal, warn) : undefined;
  if (desk) resources.push(desk);
  const own = { ...read, ...listener, store, state, targets, sinks, desk, signal };
  const writer =
    (await writing?.begin(facts)) ??
    new Writer({ ...own, copyOf: (page) => keeper.copyOf(page) }, (tally) => owner.onPublished(tally));
  journal.add({ memory: memoryOf(plan) });
  if (timeline.resumedAt !== undefined) journal.add({ memory: await noteStop(state) });
  await journal.commit();
  const readers = "run" in workers ? new PooledReaders(read, workers) : localReaders(read, workers);
  resources.push(readers);
  return {
    ...own,
    ...timeline,
    journal,
    writer,
    fetcher,
    readers,
    keeper,
    suspects: await SuspectWatch.open(state, journal, read.topology),
    unread: await UnreadPages.open(state),
    acceptsDrift: Object.keys(await state.recall(BASELINE_SPACE)).length === 0,
  };
}

/** One pair is shown for each block. */
async function noteCollision(
  { plan, layout, texts }: ReadContext,
  journal: Journal,
  { first, dropped }: Collision,
  collided: Set<string>,
): Promise<string | undefined> {
  const block = plan.blocks.find(({ id }) => id === dropped.block);
  journal.add({ counts: { [`duplicate ${dropped.block}`]: 1 } });
  if (!block?.connection || collided.has(block.id)) return undefined;
  collided.add(block.id);
  return describeCollision(layout, block, await texts.parse(first), await texts.parse(dropped.payload));
}
