import { useLayoutEffect, useRef } from "preact/hooks";
import { attempt } from "../ui/toasts.tsx";

/** Single keys, which work unless the user is typing or a dialog is open. Escape leaves a field. */
export function useShortcuts(actions: Record<string, (() => unknown) | undefined>): void {
  const latest = useRef(actions);
  latest.current = actions;
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
      const field =
        event.target instanceof Element
          ? event.target.closest<HTMLElement>("input:not([type=checkbox]), textarea, select")
          : null;
      if (field && event.key === "Escape") field.blur();
      // A key that is held down may run through the queue, but must not decide on it.
      const action = field || (event.repeat && !"jk".includes(event.key)) ? undefined : latest.current[event.key];
      if (!action) return;
      event.preventDefault();
      void attempt(action);
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
