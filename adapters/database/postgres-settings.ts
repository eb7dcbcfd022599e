import { existsSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import type * as Pg from "pg";
import { type DatabaseOptions, stricter } from "../../rdf/database-options.ts";
import { OptionalTlsSocket } from "./optional-tls.ts";
import { checksName, optionsOf, tlsSettings } from "./tls.ts";

const VARIABLES = {
  sslmode: "PGSSLMODE",
  sslrootcert: "PGSSLROOTCERT",
  sslcert: "PGSSLCERT",
  sslkey: "PGSSLKEY",
  channel_binding: "PGCHANNELBINDING",
};

/**
 * The client's settings for an address, in which TLS means what it does in libpq. The client's own reading of `sslmode`
 * is another. https://www.postgresql.org/docs/current/libpq-ssl.html
 */
export function postgresSettings(address: string, directory?: string): Pg.ClientConfig {
  const url = new URL(address);
  const options = withDefaults(url);
  const { others, bindsChannel = true } = options;
  const { database, sslnegotiation, ...passed } = others;
  url.search = new URLSearchParams(passed).toString();
  if (database) url.pathname = database;
  const host =
    others.host ?? (decodeURIComponent(url.hostname).replace(/^\[|\]$/g, "") || process.env.PGHOST) ?? "localhost";
  const common = { connectionString: url.href, ssl: false };
  // TLS is not used on a Unix socket, and `require` checks the certificate if there is an authority to check it by.
  const asked = host.startsWith("/") ? "disable" : (options.mode ?? "prefer");
  const mode = asked === "require" && options.ca ? "verify-ca" : asked;
  if (mode === "disable") return common;
  const ca = options.ca === "system" ? undefined : options.ca;
  const settings = tlsSettings({ ...options, mode, ca }, directory);
  if (mode === "allow" || mode === "prefer") return { ...common, stream: () => new OptionalTlsSocket(mode, settings) };
  const ssl = { ...settings, host, ...(!checksName({ mode, ca }) && { checkServerIdentity: () => undefined }) };
  return {
    ...common,
    ssl,
    enableChannelBinding: bindsChannel,
    ...(sslnegotiation && { sslnegotiation }),
  } as Pg.ClientConfig;
}

/** What the address leaves out comes from the environment, and then from `~/.postgresql`. */
function withDefaults(url: URL): DatabaseOptions {
  const own = optionsOf("postgres", url);
  const fromEnvironment = new URL("postgres://host");
  for (const [name, variable] of Object.entries(VARIABLES)) {
    const value = process.env[variable];
    if (value && !url.searchParams.has(name) && !(name === "sslmode" && own.mode))
      fromEnvironment.searchParams.set(name, value);
  }
  const given = optionsOf("postgres", fromEnvironment);
  const atHome = (name: string): string | undefined =>
    [path.join(homedir(), ".postgresql", name)].find((file) => existsSync(file));
  return {
    ...given,
    ...own,
    mode: stricter(given.mode, own.mode),
    ca: own.ca ?? given.ca ?? atHome("root.crt"),
    cert: own.cert ?? given.cert ?? atHome("postgresql.crt"),
    key: own.key ?? given.key ?? atHome("postgresql.key"),
  };
}
