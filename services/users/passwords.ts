import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";
import { UsageError } from "../../engine/errors.ts";
import { KeyedQueue } from "../../engine/waiting.ts";

const SHORTEST_PASSWORD = 8;
export const LONGEST_PASSWORD = 1024;
// One of the equally strong settings in OWASP's Password Storage Cheat Sheet. It takes 32 MB.
const COST = { ln: 15, r: 8, p: 3 };
const STORED = /^\$scrypt\$ln=(\d+),r=(\d+),p=(\d+)\$([^$]+)\$([^$]+)$/;
const turns = new KeyedQueue();

async function derive(password: string, salt: Buffer, { ln, r, p }: typeof COST): Promise<Buffer> {
  // One at a time: a flood of logins must not take the threads that files and name lookups share.
  const leave = await turns.enter("");
  const options = { N: 2 ** ln, r, p, maxmem: 2 ** ln * r * 256 };
  return new Promise<Buffer>((resolve, reject) =>
    scrypt(password.normalize("NFKC"), salt, 32, options, (error, key) => (error ? reject(error) : resolve(key))),
  ).finally(leave);
}

/** Gives a PHC string, which carries its own cost, so that the cost can be raised later. */
export async function hashPassword(password: string): Promise<string> {
  if (Array.from(password).length < SHORTEST_PASSWORD || password.length > LONGEST_PASSWORD)
    throw new UsageError("bad-password", `a password needs ${SHORTEST_PASSWORD} to ${LONGEST_PASSWORD} characters`);
  const salt = randomBytes(16);
  const encoded = [salt, await derive(password, salt, COST)].map((bytes) => bytes.toString("base64").replace(/=/g, ""));
  return `$scrypt$ln=${COST.ln},r=${COST.r},p=${COST.p}$${encoded.join("$")}`;
}

/** Takes as long without a stored hash as with one, so that the time does not tell who has an account. */
export async function isPassword(password: string, stored = ""): Promise<boolean> {
  const [, ln = COST.ln, r = COST.r, p = COST.p, salt = "", hash = ""] = STORED.exec(stored) ?? [];
  const key = await derive(password, Buffer.from(salt, "base64"), { ln: Number(ln), r: Number(r), p: Number(p) });
  const expected = Buffer.from(hash, "base64");
  return expected.length === key.length && timingSafeEqual(expected, key);
}
