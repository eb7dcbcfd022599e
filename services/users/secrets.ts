import { createHash, randomBytes } from "node:crypto";

/** Finds any secret made here. The prefix lets logs and secret scanners know one by sight. */
export const ANY_SECRET = /sluice_[a-z]+_[\w-]{43}/g;

export function newSecret(kind: string): string {
  return `sluice_${kind}_${randomBytes(32).toString("base64url")}`;
}

/** What is stored in a secret's place. 256 random bits need neither salt nor a slow hash. */
export function fingerprintOf(secret: string): string {
  return createHash("sha256").update(secret).digest("hex");
}

export function newId(): string {
  return randomBytes(8).toString("hex");
}
