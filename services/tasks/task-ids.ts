// What a deleted task has left behind under its id.
import { readdir } from "node:fs/promises";
import type { ServiceContext } from "../context.ts";
import type { RuleValidation } from "./schemas.ts";

/** Checks a rule's text as if it were that file, and finds the tasks that would go on from a deleted one's records. */
export async function validateRule(
  { tasks, store }: ServiceContext,
  file: string,
  text: string,
): Promise<RuleValidation> {
  const check = await tasks.editor.check(file, text);
  const inherited: string[] = [];
  for (const task of check.isBroken ? [] : check.tasks)
    if (!tasks.catalogue.find(task) && (await store.runs({ task, limit: 1 })).length > 0) inherited.push(task);
  return { ...check, inherited };
}

/** A deleted task leaves its state and its database file behind, and a new one must get neither. */
export async function freeId(
  { tasks, store, rulesFolder }: ServiceContext,
  wish: string,
  drafts: string[],
): Promise<string> {
  const files = (await readdir(rulesFolder).catch(() => [])).flatMap(
    (name) => /^(.+)\.(?:db|xml)$/i.exec(name)?.[1] ?? [],
  );
  const taken = new Set(
    [...drafts, ...files, ...tasks.list().map(({ plan }) => plan.id)].map((id) => id.toLowerCase()),
  );
  for (let number = 1; ; number++) {
    const id = number === 1 ? wish : `${wish}-${number}`;
    if (!taken.has(id.toLowerCase()) && (await store.runs({ task: id, limit: 1 })).length === 0) return id;
  }
}
