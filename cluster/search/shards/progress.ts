import type { Store } from "../../../search/store/schema.ts";
import { SHARD_LIST } from "../../../search/store/settings.ts";

/** How far a shard has followed the shared store. It commits with the documents that it speaks of. */
export interface Progress {
  /** The id of that store. */
  store: string;
  /** The slots that it has in full, with every change up to `sequence`. */
  slots: number[];
  sequence: number;
  /** The slots that it is still copying, each with the last change that it has. */
  building: Record<number, number>;
  /** The store's counters, when the shard last took over its settings and last analysed its documents anew. */
  settings: number;
  rebuilds: number;
}

export const NO_PROGRESS: Progress = { store: "", slots: [], sequence: 0, building: {}, settings: -1, rebuilds: 0 };
const KEY = "progress-1";

export function progressOf(store: Store): Progress {
  const [json] = store.column<string>("select value from settings where list = ? and key = ?", SHARD_LIST, KEY);
  return json === undefined ? NO_PROGRESS : (JSON.parse(json) as Progress);
}

export function noteProgress(store: Store, progress: Progress): void {
  store.run("insert or replace into settings values (?, ?, ?)", SHARD_LIST, KEY, JSON.stringify(progress));
}

export const slotsBeingBuilt = ({ building }: Progress): number[] => Object.keys(building).map(Number);
