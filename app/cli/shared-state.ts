import type { Knex } from "knex";
import { messageOf, UnavailableError } from "../../engine/errors.ts";
import type { StateFolder } from "../state-folder.ts";

/** Connects to the PostgreSQL state for one command. */
export async function withSharedState<Result>(state: StateFolder, use: (db: Knex) => Promise<Result>): Promise<Result> {
  const db = await state.openServices();
  try {
    await db.raw("select 1").catch((error: unknown) => {
      const message = `cannot use ${state.name}: ${messageOf(error)}. Check --state, and that the server runs`;
      throw new UnavailableError("state", message, { cause: error });
    });
    return await use(db);
  } finally {
    await db.destroy();
  }
}
