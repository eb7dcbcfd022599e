import { messageOf } from "../../engine/errors.ts";
import type { Remote } from "../../engine/processes/pool.ts";
import type { ServiceContext } from "../context.ts";
import { RecordBrowser } from "./browser.ts";
import type * as Operations from "./operations.ts";

const BUILD_LIMITS = { timeoutMs: 60 * 60_000 };
const QUERY_LIMITS = { timeoutMs: 2 * 60_000 };

export interface OpenRecords {
  browser: RecordBrowser;
  /** Begins to bring a task's column caches up to date. It does not wait for that. */
  prepare: (task: string) => void;
  /** Called before the processes are ended, which is then no failure. */
  close: () => void;
}

export function openRecords(
  { state, store, tasks, log }: ServiceContext,
  remote: Remote<typeof Operations>,
): OpenRecords {
  const browser = new RecordBrowser(store, {
    folderOf: (task) => state.columnsFolder(task),
    catchUp: (cached) => remote.catchUp({ state: state.address, cached }, BUILD_LIMITS),
    findPage: (input) => remote.findPage(input, QUERY_LIMITS),
    findAll: (input) => remote.findAll(input, QUERY_LIMITS),
  });
  let isClosed = false;
  const prepare = (task: string): void =>
    void browser.prepare(task).catch((error: unknown) => {
      if (!isClosed) log.warn({ task, reason: messageOf(error) }, "records could not be prepared for filtering");
    });
  tasks.onRunEnd(({ task }) => prepare(task));
  return { browser, prepare, close: () => void (isClosed = true) };
}
