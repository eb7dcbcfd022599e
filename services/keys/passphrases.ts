import { randomBytes } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { codeOf, diskError } from "../../engine/errors.ts";
import { digestOfText } from "../../engine/values.ts";
import type { Passphrases } from "./keyring.ts";

/** This machine's key file, and what all the nodes of a shared state know: the cluster's secret, or else the database's password. */
export function passphrasesOf({ keyFile, url }: { keyFile: string; url?: string }): Passphrases {
  const own = readKeyFile(keyFile);
  const passphrases: Passphrases = { [`file ${digestOfText(own).slice(0, 12)}`]: own };
  if (url === undefined) return passphrases;
  const { username, password } = new URL(url);
  const [cluster, database] = [process.env.SLUICE_CLUSTER_SECRET?.trim(), password || process.env.PGPASSWORD];
  if (cluster) passphrases.cluster = cluster;
  else if (database) passphrases[`user ${username}`] = database;
  return passphrases;
}

/** Makes it if need be. It appears whole or not at all, since two processes may start together. */
export function readKeyFile(file: string): string {
  const key = randomBytes(32).toString("hex");
  const draft = `${file}.${key.slice(0, 8)}`;
  try {
    if (!existsSync(file)) {
      mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
      writeFileSync(draft, key, { mode: 0o600, flush: true });
      try {
        linkSync(draft, file);
      } catch (error) {
        // Some network file systems have no links.
        if (codeOf(error) !== "EEXIST") writeFileSync(file, key, { mode: 0o600, flag: "wx", flush: true });
      }
      rmSync(draft);
    }
    return readFileSync(file, "utf8").trim();
  } catch (error) {
    throw diskError(error, file) ?? error;
  }
}
