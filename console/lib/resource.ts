import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import { type ApiError, get, SIGNED_IN } from "./api.ts";
import { type Query, queryString } from "./location.ts";

export interface Resource<Data> {
  /** While it is loaded again, the earlier data stays, so that the screen does not flicker. */
  data: Data | undefined;
  error: Error | undefined;
  isLoading: boolean;
  reload: () => void;
}

const RECONNECT_MS = 3000;

interface Options {
  /** Loads again this long after each answer, while the tab is in view. */
  refreshMs?: number;
  /** Waits this long first, for a key that changes with each keystroke. */
  delayMs?: number;
  /** Keeps the data of the key before until the new one's is there. */
  keepsLast?: boolean;
}

/** Loads whenever the key changes, and nothing while it is undefined. An answer to an older key is dropped. */
export function useResource<Data>(
  key: string | undefined,
  load: (signal: AbortSignal) => Promise<Data>,
  { refreshMs, delayMs = 0, keepsLast = false }: Options = {},
): Resource<Data> {
  const [round, setRound] = useState(0);
  const [last, setLast] = useState<{ key?: string; round?: number; data?: Data; error?: Error }>({});
  const reload = useCallback(() => setRound((before) => before + 1), []);
  const latestLoad = useRef(load);
  latestLoad.current = load;

  useEffect(() => {
    if (key === undefined) return;
    const stop = new AbortController();
    const refresh = (): void => {
      if (!document.hidden) void attempt();
      else timer = window.setTimeout(refresh, refreshMs ?? RECONNECT_MS);
    };
    const attempt = async (): Promise<void> => {
      const outcome = await latestLoad.current(stop.signal).then(
        (data) => ({ data }),
        (error: unknown) => ({ error: error as Error }),
      );
      if (stop.signal.aborted) return;
      setLast((before) => ({ key, round, data: before.key === key ? before.data : undefined, ...outcome }));
      const status = "error" in outcome ? (outcome.error as Partial<ApiError>).status : undefined;
      if (status === 401) addEventListener(SIGNED_IN, reload, { signal: stop.signal });
      else if (status === 0) timer = window.setTimeout(refresh, RECONNECT_MS);
      else if (refreshMs) timer = window.setTimeout(refresh, refreshMs);
    };
    let timer = window.setTimeout(() => void attempt(), delayMs);
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [key, round, refreshMs, delayMs]);

  const isCurrent = last.key === key;
  return {
    data: isCurrent || (keepsLast && key !== undefined) ? last.data : undefined,
    error: isCurrent ? last.error : undefined,
    isLoading: key !== undefined && (!isCurrent || last.round !== round),
    reload,
  };
}

export function useGet<Data>(address: string | undefined, query?: Query, options?: Options): Resource<Data> {
  const key = address === undefined ? undefined : address + queryString(query);
  return useResource(key, (signal) => get<Data>(key ?? "", undefined, signal), options);
}
