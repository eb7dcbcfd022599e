import { readFileSync } from "node:fs";
import path from "node:path";
import type { ConnectionOptions } from "node:tls";
import { codeOf, UsageError } from "../../engine/errors.ts";
import { type DatabaseOptions, OptionError, readDatabaseOptions, type TlsMode } from "../../rdf/database-options.ts";

export function optionsOf(dialect: "postgres" | "mysql", url: URL): DatabaseOptions {
  try {
    return readDatabaseOptions(dialect, url.searchParams);
  } catch (error) {
    throw error instanceof OptionError ? new UsageError("bad-database", `${error.message}; ${error.hint}`) : error;
  }
}

/** Without a `ca`, the public authorities are trusted. Anyone can get a certificate from those, so its name is checked too. */
export function checksName({ mode, ca }: { mode: TlsMode; ca?: string }): boolean {
  return mode === "verify-full" || (mode === "verify-ca" && ca === undefined);
}

/** The files' paths are relative to `directory`. */
export function tlsSettings(
  { mode, ca, cert, key, passphrase, minVersion }: DatabaseOptions & { mode: TlsMode },
  directory = ".",
): Pick<ConnectionOptions, "rejectUnauthorized" | "passphrase" | "minVersion"> &
  Partial<Record<"ca" | "cert" | "key", Buffer>> {
  const read = (file: string | undefined): Buffer | undefined => {
    try {
      return file === undefined ? undefined : readFileSync(path.resolve(directory, file));
    } catch (error) {
      throw new UsageError(
        "bad-database",
        `cannot read ${file}, which the database's address names for TLS (${codeOf(error)})`,
      );
    }
  };
  const rejectUnauthorized = mode.startsWith("verify");
  return {
    rejectUnauthorized,
    ca: rejectUnauthorized ? read(ca) : undefined,
    cert: read(cert),
    key: read(key),
    passphrase,
    minVersion,
  };
}
