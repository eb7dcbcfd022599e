import { useEffect, useRef, useState } from "preact/hooks";

const PAUSE_MS = 400;

interface DecisionPause {
  isOn: boolean;
  /** Makes a decision, unless the pause is on. */
  after: (decide: () => Promise<void>) => Promise<void>;
}

/** After a decision none is taken until the next record has been in view, so a key that bounces approves only one. */
export function useDecisionPause(isLoading: boolean): DecisionPause {
  const [phase, setPhase] = useState<"ready" | "deciding" | "showing">("ready");
  // State would come too late for two presses in one frame.
  const isOn = useRef(false);
  useEffect(() => {
    if (phase !== "showing" || isLoading) return;
    const timer = setTimeout(() => {
      isOn.current = false;
      setPhase("ready");
    }, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [phase, isLoading]);
  return {
    isOn: phase !== "ready" || isLoading,
    async after(decide) {
      if (isOn.current || isLoading) return;
      isOn.current = true;
      setPhase("deciding");
      await decide().finally(() => setPhase("showing"));
    },
  };
}
