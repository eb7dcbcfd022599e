import { messageOf } from "../../../../engine/errors.ts";
import { RecordBrowser } from "../../../../services/records/browser.ts";
import { Operations } from "../../../operations/pool.ts";
import type { ServerContext, ServerPart } from "../../context.ts";

const BUILD_LIMITS = { timeoutMs: 60 * 60_000 };
const QUERY_LIMITS = { timeoutMs: 2 * 60_000 };

interface OpenBrowser extends Pick<ServerPart, "start" | "close"> {
  browser: RecordBrowser;
  /** Begins to bring a task's column caches up to date. It does not wait for that. */
  prepare: (task: string) => void;
}

/** It has processes of its own, so that readers cannot keep the workbench waiting. */
export function openRecordBrowser({ state, store, tasks, log }: ServerContext): OpenBrowser {
  const operations = new Operations();
  const browser = new RecordBrowser(store, {
    folderOf: (task) => state.columnsFolder(task),
    catchUp: (cached) => operations.call("records", "catchUp", { state: state.location, cached }, BUILD_LIMITS),
    findPage: (input) => operations.call("records", "findPage", input, QUERY_LIMITS),
    findAll: (input) => operations.call("records", "findAll", input, QUERY_LIMITS),
  });
  let isClosed = false;
  const prepare = (task: string): void =>
    void browser.prepare(task).catch((error: unknown) => {
      if (!isClosed) log.warn({ task, reason: messageOf(error) }, "records could not be prepared for filtering");
    });
  tasks.onRunEnd(({ task }) => prepare(task));
  return {
    browser,
    prepare,
    start: () => Promise.resolve(tasks.list().forEach(({ plan }) => prepare(plan.id))),
    close() {
      isClosed = true;
      return operations.close();
    },
  };
}
