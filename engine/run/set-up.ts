import type { Statement } from "../../rdf/plan.ts";
import type { Changes } from "../contracts/run-store.ts";
import { SluiceError } from "../errors.ts";
import type { KnownBlock } from "../records/block-past.ts";
import { bind } from "../templates.ts";
import type { RunContext } from "./context.ts";
import { alone } from "./lock.ts";

/** Readies a run's databases, and queues its first jobs. No process of the run gets past this before that is done. */
export function setUp(context: RunContext, seed: () => Promise<Partial<Changes>>): Promise<void> {
  return alone(context.state, async () => {
    // A run that has ended meanwhile has lost its seen keys.
    if (await context.state.shared?.outcome()) return;
    for (const block of context.plan.blocks.filter(({ setup }) => setup.length > 0))
      await onceInRun(context, `setup ${block.id}`, async () => {
        for (const [index, statement] of block.setup.entries())
          await onceInRun(context, `setup ${block.id} ${index}`, () => runSetup(context, block, statement));
      });
    for (const { name, past } of context.plan.blocks) await context.targets.get(name)?.prepare(past);
    await onceInRun(context, "seeded", seed);
  });
}

/** A step is marked when done, so that a resumed run does not repeat it. */
async function onceInRun(
  context: RunContext,
  seenKey: string,
  step: () => Promise<Partial<Changes> | void>,
): Promise<void> {
  const { state, journal } = context;
  if ((await state.seenAmong([seenKey])).size > 0) return;
  journal.add((await step()) ?? {});
  journal.add({ seenKeys: [seenKey] });
  await journal.commit();
}

async function runSetup(
  { targets, clock, resumedAt }: RunContext,
  block: KnownBlock,
  statement: Statement,
): Promise<void> {
  try {
    await targets.get(block.name)?.setUp(bind(statement, { clock }));
  } catch (error) {
    if (!(error instanceof SluiceError) || error.code !== "sql") throw error;
    // The kill may have come between this statement and its seen key.
    const isThere = /already exists/i.test(error.message);
    if (isThere && resumedAt !== undefined) return;
    const hint = isThere ? '; it runs at the start of every run, so write "if not exists"' : "";
    throw new SluiceError("setup", `the <setup> of database "${block.name}" failed: ${error.message}${hint}`);
  }
}
