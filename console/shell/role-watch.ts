import { useEffect } from "preact/hooks";
import type { Session } from "../../app/server/parts/users/schemas.ts";
import { FORBIDDEN, get, path } from "../lib/api.ts";

const CHECK_MS = 15_000;

/** Tells when an admin has given the user another role. An ended session is left to the request that meets it. */
export function useRoleWatch(user: Session["user"] | undefined, onChange: () => void): void {
  useEffect(() => {
    if (!user) return;
    const stop = new AbortController();
    const check = (): void => {
      if (document.hidden || !navigator.onLine) return;
      get<Session>(path`session`, undefined, stop.signal).then(
        (now) => now.user?.name === user.name && now.user.role !== user.role && onChange(),
        () => undefined,
      );
    };
    const timer = setInterval(check, CHECK_MS);
    for (const type of ["hashchange", "focus", FORBIDDEN]) addEventListener(type, check, { signal: stop.signal });
    return () => {
      stop.abort();
      clearInterval(timer);
    };
  }, [user?.name, user?.role, onChange]);
}
