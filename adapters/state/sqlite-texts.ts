import { referencesIn, type SharedText } from "../../engine/records/shared-texts.ts";
import type { StateConnection } from "./connection.ts";
import { IS_SWEEP_DUE, lostText, REFERRERS, TEXT } from "./texts.ts";

export function addTexts(sql: StateConnection, task: string, texts: SharedText[] = []): void {
  for (const { digest, json } of texts) sql.run("insert or ignore into texts values (?, ?, 1, ?)", digest, task, json);
}

export function readText(sql: StateConnection, digest: string): Promise<string> {
  return sql.read(() => sql.get<{ json: string }>(TEXT, digest)?.json ?? lostText(digest));
}

export function sweepTexts(sql: StateConnection, task: string): void {
  if (!sql.get(IS_SWEEP_DUE, task)) return;
  const used = new Set<string>();
  for (const json of sql.db.prepare(REFERRERS).pluck().iterate(task, task))
    for (const digest of referencesIn(json as string)) used.add(digest);
  const query = "delete from texts where task = ? and digest not in (select value from json_each(?))";
  sql.run(query, task, JSON.stringify([...used]));
  sql.run("update texts set is_new = 0 where task = ? and is_new", task);
}
