import { useEffect, useState } from "preact/hooks";
import type { RuleFile, TaskStatus } from "../../services/tasks/schemas.ts";
import { path } from "../lib/api.ts";
import { queryString } from "../lib/location.ts";

const RECONNECT_MS = 3000;

export interface Live {
  /** By id. A task that is gone is null. */
  tasks: Record<string, TaskStatus | null>;
  /** The tasks that the present connection has named. One that went between two connections is never said to be gone. */
  named: string[];
  brokenFiles?: RuleFile[];
  isCutOff: boolean;
}

/** What the server has said of the tasks since the screen was opened. `reload` is called when news may have been missed. */
export function useLive(reload: () => void, task?: string): Live {
  const [live, setLive] = useState<Live>({ tasks: {}, named: [], isCutOff: false });
  useEffect(() => {
    let events: EventSource | undefined;
    let timer: number | undefined;
    let isFirst = !document.hidden;
    const change = ({ tasks = {}, ...changes }: Partial<Live>): void =>
      setLive((before) => ({
        ...before,
        tasks: { ...before.tasks, ...tasks },
        named: [...new Set([...before.named, ...Object.keys(tasks)])],
        ...changes,
      }));
    const connect = (): void => {
      events?.close();
      clearTimeout(timer);
      // A browser has only six connections to a server, which tabs in the background must not use up.
      if (document.hidden) return;
      const source = (events = new EventSource(path`progress` + queryString({ task })));
      const on = (name: string, changesFor: (data: never) => Partial<Live>): void =>
        source.addEventListener(name, ({ data }: MessageEvent<string>) =>
          change(changesFor(JSON.parse(data) as never)),
        );
      on("task", (status: TaskStatus) => ({ tasks: { [status.id]: status } }));
      on("removed", ({ id }: { id: string }) => ({ tasks: { [id]: null } }));
      on("broken-files", (brokenFiles: RuleFile[]) => ({ brokenFiles }));
      source.onopen = () => {
        change({ named: [], isCutOff: false });
        if (!isFirst) reload();
        isFirst = false;
      };
      source.onerror = () => {
        change({ isCutOff: true });
        // The browser tries again by itself, except after an answer such as a proxy's 502.
        if (source.readyState !== source.CLOSED) return;
        timer = window.setTimeout(connect, RECONNECT_MS);
        // A stream does not tell its status. If the session has ended or the task is gone, a plain request finds that out.
        reload();
      };
    };
    connect();
    document.addEventListener("visibilitychange", connect);
    return () => {
      document.removeEventListener("visibilitychange", connect);
      clearTimeout(timer);
      events?.close();
    };
  }, [reload, task]);
  return live;
}
