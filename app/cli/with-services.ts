import type { Knex } from "knex";
import type { StateFolder } from "../../adapters/state/state-folder.ts";
import { codeOf, diskError, messageOf, UnavailableError, UsageError } from "../../engine/errors.ts";

/** Opens the service database for one command. */
export async function withServices<Result>(state: StateFolder, use: (db: Knex) => Promise<Result>): Promise<Result> {
  const db = await state.openServices();
  try {
    if (state.url !== undefined)
      await db.raw("select 1").catch((error: unknown) => {
        if (error instanceof UsageError) throw error;
        const message = `cannot use ${state.name}: ${messageOf(error)}. Check --state, and that the server runs`;
        throw new UnavailableError("state", message, { cause: error });
      });
    return await use(db);
  } catch (error) {
    // The driver does not say which file it means.
    throw (codeOf(error).startsWith("SQLITE_") && diskError(error, `the state ${state.name}`)) || error;
  } finally {
    await db.destroy();
  }
}
