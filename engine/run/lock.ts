import type { Alone } from "../contracts/sharing.ts";

/** Runs an action while no other process of the task runs one. In a store that is not shared there is no other. */
export function alone<Result>(
  { shared }: { shared?: { alone: Alone } },
  action: () => Promise<Result>,
): Promise<Result> {
  return shared ? shared.alone(action) : action();
}
