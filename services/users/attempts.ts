import { isIPv6 } from "node:net";
import ipaddr from "ipaddr.js";
import type { Knex } from "knex";
import { TooManyAttemptsError } from "./errors.ts";
import { fingerprintOf } from "./secrets.ts";

const WINDOW_MS = 15 * 60_000;

export interface Attempt {
  name: string;
  address: string;
  /** A secret which shows that this client has logged in under the name before. */
  proof?: string;
}

interface AttemptRow {
  key: string;
  user_name: string | null;
  count: number;
  ends_at: number;
}

/**
 * A client that has logged in before has a count of its own, which no stranger can use up: OWASP's "device cookies".
 * Other clients share the counts of their address and of the name.
 */
function limitsOf({ name, address, proof }: Attempt): { key: string; user_name: string | null; most: number }[] {
  // What is typed as a name is often a password.
  const user_name = fingerprintOf(name);
  if (proof !== undefined) return [{ key: fingerprintOf(proof), user_name, most: 5 }];
  return [
    { key: `${user_name} ${networkOf(address)}`, user_name, most: 5 },
    { key: networkOf(address), user_name: null, most: 30 },
    { key: user_name, user_name, most: 30 },
  ];
}

/** One subscriber has a whole IPv6 /64. */
export function networkOf(address: string): string {
  if (!isIPv6(address)) return fingerprintOf(address);
  const parsed = ipaddr.process(address.replace(/%.*/, ""));
  return fingerprintOf(
    parsed.kind() === "ipv4" ? parsed.toString() : parsed.toNormalizedString().split(":", 4).join(":"),
  );
}

/** Limits the guessing of passwords. The counts are in the database, so they hold across nodes and restarts. */
export class Attempts {
  constructor(private readonly db: Knex) {}

  /** Counts before it checks, so that guesses sent all at once gain nothing. A refused attempt is not counted. */
  async limit(attempt: Attempt, check: () => Promise<boolean>): Promise<boolean> {
    const limits = limitsOf(attempt);
    await this.db.transaction(async (db) => {
      for (const { most, ...limit } of limits) {
        const now = Date.now();
        const unlessOver = (running: string, afresh: number): Knex.Raw =>
          db.raw(`case when login_attempts.ends_at > ? then login_attempts.${running} else ? end`, [now, afresh]);
        const [row] = await db<AttemptRow>("login_attempts")
          .insert({ ...limit, count: 1, ends_at: now + WINDOW_MS })
          .onConflict("key")
          .merge({ count: unlessOver("count + 1", 1), ends_at: unlessOver("ends_at", now + WINDOW_MS) })
          .returning(["count", "ends_at"]);
        if (row && row.count > most) throw new TooManyAttemptsError(Math.ceil((row.ends_at - now) / 1000));
      }
    });
    if (!(await check())) return false;
    // Row by row, since one statement could lock them in another order than the transaction above.
    for (const { key } of limits) await this.db("login_attempts").where({ key }).decrement("count");
    return true;
  }

  async pardon(name: string): Promise<void> {
    await this.db("login_attempts")
      .where({ user_name: fingerprintOf(name) })
      .orWhereNull("user_name")
      .delete();
  }

  async prune(): Promise<void> {
    await this.db("login_attempts").where("ends_at", "<", Date.now()).delete();
  }
}
