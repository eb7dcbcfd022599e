import { readDate } from "../../dates/read-date.ts";
import type { Clock } from "../../engine/time.ts";

export { arabicNumerals } from "../../dates/spelling.ts";

export const toDate = (text: string, clock: Clock): string | null => readDate(text, clock).value ?? null;
