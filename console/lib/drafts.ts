import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import { SessionContext } from "./session.ts";

/** What a person has entered and not saved. It is kept in the browser, so that no failure or reload loses it. */
export interface Drafts<Draft> {
  read: (name: string) => Draft | undefined;
  /** Undefined forgets it. Gives false if the browser has no room, or keeps nothing. */
  keep: (name: string, draft: Draft | undefined) => boolean;
}

/** The signed-in user's own, since people share browsers. */
export function useDrafts<Draft>(): Drafts<Draft> {
  // A dialog that asks for a password or a confirmation lies outside the session.
  const session = useContext(SessionContext) as { user: { name: string } | null } | undefined;
  const keyOf = (name: string): string => `sluicebox:unsaved:1:${JSON.stringify([session?.user?.name, name])}`;
  return {
    read(name) {
      try {
        return (JSON.parse(localStorage.getItem(keyOf(name)) ?? "null") as Draft | null) ?? undefined;
      } catch {
        return undefined;
      }
    },
    keep(name, draft) {
      try {
        if (draft === undefined) localStorage.removeItem(keyOf(name));
        else localStorage.setItem(keyOf(name), JSON.stringify(draft));
        return true;
      } catch {
        return false;
      }
    },
  };
}

/** Has the browser ask before it leaves the page, while that would lose something. */
export function useLeaveWarning(isAtRisk: () => boolean): void {
  const latest = useRef(isAtRisk);
  latest.current = isAtRisk;
  useLayoutEffect(() => {
    const warn = (event: Event): void => void (latest.current() && event.preventDefault());
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, []);
}
