import type { SharedText } from "../../../engine/records/shared-texts.ts";
import { IS_SWEEP_DUE, lostText, REFERRERS, TEXT } from "../texts.ts";
import { columnsOf, type Sql } from "./connection.ts";
import { numbered } from "./tables.ts";

export async function addTexts(sql: Sql, task: string, texts: SharedText[] = []): Promise<void> {
  if (texts.length === 0) return;
  const query = `insert into texts select digest, $1, true, json from unnest($2::text[], $3::text[]) given (digest, json)
    on conflict do nothing`;
  await sql.all(query, [
    task,
    ...columnsOf([...new Map(texts.map((text) => [text.digest, text])).values()], "digest", "json"),
  ]);
}

export async function readText(sql: Sql, digest: string): Promise<string> {
  return (await sql.all<{ json: string }>(numbered(TEXT), [digest]))[0]?.json ?? lostText(digest);
}

export async function sweepTexts(sql: Sql, task: string): Promise<void> {
  if ((await sql.all(numbered(IS_SWEEP_DUE), [task])).length === 0) return;
  const query = `delete from texts where task = ? and digest not in (
    select (regexp_matches(json, ?, 'g'))[1] from (${REFERRERS}) referrers)`;
  await sql.all(numbered(query), [task, String.raw`"\\u0023([0-9a-f]{32})"`, task, task]);
  await sql.all("update texts set is_new = false where task = $1 and is_new", [task]);
}
