import type { Knex } from "knex";
import { digestOf } from "../../engine/values.ts";
import { inChunks } from "../rows.ts";
import type { MatchRow } from "./tables.ts";
import { holdSubscriptions } from "./webhooks/outbox.ts";

/** A document that a saved search has found. */
export interface Match {
  subscription: string;
  document: { id: string };
}

/** Gives the matches that were not known yet. */
export async function remember<Found extends Match>(db: Knex.Transaction, matches: Found[]): Promise<Found[]> {
  const existing = await holdSubscriptions(db, matches);
  const byFingerprint = new Map(matches.map((match) => [digestOf([match.subscription, match.document.id]), match]));
  const rows = [...byFingerprint]
    .filter(([, { subscription }]) => existing.has(subscription))
    .map(([fingerprint, { subscription, document }]) => ({
      subscription,
      fingerprint,
      document: document.id.replaceAll("\0", ""),
      found_at: Date.now(),
    }));
  const added = new Set<string>();
  for (const chunk of inChunks(rows)) {
    const insert = db<MatchRow>("subscription_matches").insert(chunk);
    for (const row of await insert.onConflict().ignore().returning("fingerprint")) added.add(row.fingerprint);
  }
  return [...byFingerprint].filter(([fingerprint]) => added.has(fingerprint)).map(([, match]) => match);
}
