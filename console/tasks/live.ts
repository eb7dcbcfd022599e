import { useEffect, useState } from "preact/hooks";
import type { RuleFile, TaskStatus } from "../../app/server/parts/tasks/schemas.ts";
import { get, path } from "../lib/api.ts";
import { queryString } from "../lib/location.ts";

const RECONNECT_MS = 3000;

export interface Live {
  /** By id. A task that is gone is null. */
  tasks: Record<string, TaskStatus | null>;
  brokenFiles?: RuleFile[];
  isCutOff: boolean;
}

/** What the server has said of the tasks since the screen was opened. */
export function useLive(task?: string): Live {
  const [live, setLive] = useState<Live>({ tasks: {}, isCutOff: false });
  useEffect(() => {
    let events: EventSource | undefined;
    let timer: number | undefined;
    const change = (changes: Partial<Live>): void =>
      setLive((before) => ({ ...before, ...changes, tasks: { ...before.tasks, ...changes.tasks } }));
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
      source.onopen = () => change({ isCutOff: false });
      source.onerror = () => {
        change({ isCutOff: true });
        // The browser tries again by itself, except after an answer such as a proxy's 502.
        if (source.readyState !== source.CLOSED) return;
        timer = window.setTimeout(connect, RECONNECT_MS);
        // A stream does not tell its status. If the session has ended, a plain request finds that out.
        get(path`runs`, { limit: 1 }).catch(() => undefined);
      };
    };
    connect();
    document.addEventListener("visibilitychange", connect);
    return () => {
      document.removeEventListener("visibilitychange", connect);
      clearTimeout(timer);
      events?.close();
    };
  }, [task]);
  return live;
}
