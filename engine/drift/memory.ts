// What drift keeps in a task's memory. A new format gets a new name for its space.
import type { Changes, Counts, RunState, RunStore } from "../contracts/run-store.ts";
import type { Values } from "../values.ts";
import type { FilterResult } from "../workers/protocol.ts";

export const BASELINE_SPACE = "drift baseline 1";
export const PROFILES_SPACE = "page profiles 1";
const STOPS_SPACE = "drift stops 1";
const STOPS_KEPT = 5;

/** Its keys are slots, from "0". */
export const goodPagesSpace = (filter: string): string => `good pages 1 ${filter}`;

export interface KeptPage {
  run: number;
  startedAt: number;
  url: string;
  contentType: string;
  charset?: string;
  /** Deflated, in base 64. */
  bytes: string;
  ancestors: Record<string, Values>;
  result: FilterResult;
}

/** Forgets what was normal, so that the task's next run says what is. */
export async function acceptDrift(store: RunStore, task: string): Promise<void> {
  await store.forget(task, PROFILES_SPACE);
  await store.forget(task, BASELINE_SPACE);
}

/** The counts that the run had at each of the last times that it was resumed. */
export async function stopsOf(state: RunState): Promise<Counts[]> {
  const { last } = (await state.recall(STOPS_SPACE)) as { last?: { run: number; stops: Counts[] } };
  return last?.run === state.run.id ? last.stops : [];
}

export async function noteStop(state: RunState): Promise<Changes["memory"]> {
  const stops = [...(await stopsOf(state)), await state.counts()].slice(-STOPS_KEPT);
  return [{ space: STOPS_SPACE, key: "last", value: { run: state.run.id, stops } }];
}
