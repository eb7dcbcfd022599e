import { randomBytes } from "node:crypto";
import type { Knex } from "knex";
import { isPostgres, migrate } from "../../adapters/state/service-database.ts";
import { Cipher } from "../../engine/secrets/cipher.ts";

/** What a node knows and the database does not, by a name that says where it comes from. */
export type Passphrases = Record<string, string>;

interface KeyRow {
  key_id: string;
  holder: string;
  /** The key, encrypted with the holder's passphrase. */
  wrapped: string;
}

/**
 * The keys for the secrets in the service database. A key is stored once for each passphrase of a node that has opened
 * it, so any one passphrase may be changed or lost. A node that can open none makes a key of its own.
 */
export class Keyring {
  private constructor(private readonly keys: [Cipher, ...Cipher[]]) {}

  static async open(db: Knex, passphrases: Passphrases): Promise<Keyring> {
    await migrate(db, "keys", [
      ({ schema }) =>
        schema.createTable("keys", (table) => {
          for (const name of ["key_id", "holder", "wrapped"]) table.text(name).notNullable();
          table.primary(["key_id", "holder"]);
        }),
    ]);
    const holders = Object.entries(passphrases).map(([holder, text]) => ({ holder, cipher: new Cipher(text) }));
    return db.transaction(async (transaction) => {
      // Nodes that start together must agree on one key.
      if (isPostgres(db)) await transaction.raw("lock table keys in exclusive mode");
      const rows = await transaction<KeyRow>("keys").orderBy("key_id");
      const opened = rows.flatMap(({ wrapped }) => holders.flatMap(({ cipher }) => cipher.decrypt(wrapped) ?? []));
      const [first = randomBytes(32).toString("hex"), ...others] = new Set(opened);
      const keep = async (key: string): Promise<Cipher> => {
        const made = new Cipher(key);
        for (const { holder, cipher } of holders)
          await transaction<KeyRow>("keys")
            .insert({ key_id: made.id, holder, wrapped: cipher.encrypt(key) })
            .onConflict(["key_id", "holder"])
            .merge();
        return made;
      };
      return new Keyring([await keep(first), ...(await Promise.all(others.map(keep)))]);
    });
  }

  encrypt(text: string): string {
    return this.keys[0].encrypt(text);
  }

  /** Gives nothing if this node lacks the key. */
  decrypt(text: string): string | undefined {
    return this.keys.find(({ id }) => text.startsWith(id))?.decrypt(text);
  }
}
