import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { t } from "../lib/text.ts";
import { Icon } from "./icon.tsx";

interface Toast {
  message: string;
  tone: "good" | "bad";
}

const SHOWN_MS = { good: 4000, bad: 15_000 };
const MOST_SHOWN = 3;
let show: ((toast: Toast) => void) | undefined;

export function toast(message: string, tone: Toast["tone"] = "good"): void {
  show?.({ message, tone });
}

/** Runs an action, and tells the user if it fails. */
export async function attempt(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    toast((error as Error).message, "bad");
  }
}

export function Toasts(): VNode {
  const [toasts, setToasts] = useState<Toast[]>([]);
  const dismiss = (gone: Toast): void => setToasts((shown) => shown.filter((one) => one !== gone));
  useEffect(() => {
    show = (next) => {
      setToasts((shown) => [...shown, next].slice(-MOST_SHOWN));
      setTimeout(() => dismiss(next), SHOWN_MS[next.tone]);
    };
  }, []);
  return (
    <div class="toasts" role="status">
      {toasts.map((one) => (
        <div key={one} class={`toast ${one.tone}`}>
          <Icon name={one.tone === "good" ? "check" : "warning"} />
          <span>{one.message}</span>
          <button type="button" class="quiet" aria-label={t("Dismiss", "关闭")} onClick={() => dismiss(one)}>
            <Icon name="close" />
          </button>
        </div>
      ))}
    </div>
  );
}
