import { createCipheriv, createDecipheriv, randomBytes, scryptSync } from "node:crypto";

const ALGORITHM = "aes-256-gcm";
const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Encrypts the secrets that have to be kept. */
export class Cipher {
  /** Names the key, and gives nothing of it away. Each encrypted text begins with it. */
  readonly id: string;
  readonly #key: Buffer;

  /** The passphrase may be a person's password, so deriving the key is slow on purpose. */
  constructor(passphrase: string) {
    const derived = scryptSync(passphrase, "sluicebox", KEY_BYTES + 8);
    this.#key = derived.subarray(0, KEY_BYTES);
    this.id = `aes:${derived.toString("hex", KEY_BYTES)}:`;
  }

  encrypt(text: string): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(ALGORITHM, this.#key, nonce);
    const body = Buffer.concat([cipher.update(text), cipher.final()]);
    return this.id + Buffer.concat([nonce, cipher.getAuthTag(), body]).toString("base64url");
  }

  /** Gives nothing for a text that is damaged, or of another key. */
  decrypt(text: string): string | undefined {
    if (!text.startsWith(this.id)) return undefined;
    const bytes = Buffer.from(text.slice(this.id.length), "base64url");
    try {
      const decipher = createDecipheriv(ALGORITHM, this.#key, bytes.subarray(0, NONCE_BYTES), {
        authTagLength: TAG_BYTES,
      });
      decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
      return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString();
    } catch {
      return undefined;
    }
  }
}
