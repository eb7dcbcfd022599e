import { ApiError } from "./api.ts";
import { t } from "./text.ts";

/** Only what the person has changed is sent, so that it overwrites nothing else. */
export function changesIn<Values extends object>(entered: Values, seen: Partial<Values> | undefined): Partial<Values> {
  const isChanged = ([name, value]: [string, unknown]): boolean =>
    JSON.stringify(value) !== JSON.stringify(seen?.[name as keyof Values]);
  return Object.fromEntries(Object.entries(entered).filter(isChanged)) as Partial<Values>;
}

export const isConflict = (error: unknown): boolean => error instanceof ApiError && error.code === "conflict";

/** For a form that has read the newer version by the time that it is submitted again. */
export function withAdviceOnConflict(error: unknown, cause = (error as Error).message): unknown {
  if (!isConflict(error)) return error;
  const advice = t(
    "Nothing was saved. Take their change into yours, or save again to replace it.",
    "未保存任何内容。请合并对方的修改，或再次保存以覆盖。",
  );
  return new Error(`${cause} — ${advice}`, { cause: error });
}
