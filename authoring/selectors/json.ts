// The values in a JSON document, and the JSONPaths that lead to them.
import type { Json } from "../../engine/values.ts";
import { quoted } from "./traits.ts";

const MOST_VALUES_SEARCHED = 100_000;

export function isObject(value: Json | undefined): value is Record<string, Json> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function memberStep(name: string): string {
  return /^[A-Za-z_\u0080-\ud7ff][\w\u0080-\ud7ff]*$/.test(name) ? `.${name}` : `[${quoted(name)}]`;
}

/** Every value in a document with its path, the shallowest first. */
export function valuesIn(
  root: Json,
  itemStep: (index: number) => string = () => "[*]",
): { path: string; value: Json }[] {
  const found = [{ path: "$", value: root }];
  for (const { path, value } of found) {
    if (found.length > MOST_VALUES_SEARCHED) break;
    if (Array.isArray(value)) value.forEach((item, index) => found.push({ path: path + itemStep(index), value: item }));
    else if (isObject(value))
      for (const [name, member] of Object.entries(value)) found.push({ path: path + memberStep(name), value: member });
  }
  return found;
}
