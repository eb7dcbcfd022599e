// Reads the options in a database's address as its own clients do: libpq and pgJDBC, or mysql and Connector/J.
import { closest } from "./diagnostic.ts";

/** From the weakest to the strongest, in libpq's words. */
const TLS_MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"] as const;
export type TlsMode = (typeof TLS_MODES)[number];

export interface DatabaseOptions {
  /** None if the address does not say. */
  mode?: TlsMode;
  /** The paths of PEM files. */
  ca?: string;
  cert?: string;
  key?: string;
  passphrase?: string;
  minVersion?: "TLSv1.2" | "TLSv1.3";
  bindsChannel?: boolean;
  /** Those that are not about TLS, and have an effect. */
  others: Record<string, string>;
}

export class OptionError extends Error {
  constructor(
    message: string,
    readonly hint: string,
  ) {
    super(message);
  }
}

type Modes = Record<string, TlsMode | undefined>;
type Read = (value: string, name: string) => Partial<DatabaseOptions>;

/** Clients differ in case and punctuation: `ssl-mode`, `sslMode`, `VERIFY_CA`. */
const plain = (word: string): string => word.toLowerCase().replace(/[-_\s]/g, "");

const MODE_NAMES: Modes = {
  ...Object.fromEntries(TLS_MODES.map((mode) => [plain(mode), mode])),
  ...{ disabled: "disable", preferred: "prefer", required: "require", verifyidentity: "verify-full" },
  ...{ noverify: "require", skipverify: "require", trust: "require" },
};

const flag = (on: TlsMode | undefined, off?: TlsMode): Modes => ({
  true: on,
  1: on,
  yes: on,
  on,
  false: off,
  0: off,
  no: off,
  off,
});

function mode(modes: Modes, hint = "write true or false"): Read {
  return (value, name) => {
    if (!Object.hasOwn(modes, plain(value))) throw new OptionError(`"${value}" is not a valid ${name}`, hint);
    return { mode: modes[plain(value)] };
  };
}

const kept =
  (as: string): Read =>
  (value) => ({ others: { [as]: value } });
const each = (names: string, read: (name: string) => Read): Record<string, Read> =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, read(name)]));
/** They tune another client, or ask for what Sluicebox always does. */
const withoutEffect = (names: string): Record<string, Read> => each(names, () => () => ({}));

const ssl = mode({ ...MODE_NAMES, ...flag("verify-full", "disable") });
const minVersion: Read = (value) => ({ minVersion: /^TLSv1\.3$/i.test(value) ? "TLSv1.3" : "TLSv1.2" });

const COMMON: Record<string, Read> = {
  ...withoutEffect(
    "user password useUnicode characterEncoding serverTimezone autoReconnect tcpKeepAlive connectTimeout socketTimeout",
  ),
  useSSL: mode(flag("require", "disable")),
  sslcert: (cert) => ({ cert }),
  sslkey: (key) => ({ key }),
};

const OPTIONS: Record<"postgres" | "mysql", Record<string, Read>> = {
  postgres: {
    ...COMMON,
    ssl: (value, name) => ssl(value || "true", name),
    sslmode: mode(MODE_NAMES, `write one of: ${TLS_MODES.join(", ")}`),
    sslrootcert: (ca) => (ca === "system" ? { ca, mode: "verify-full" } : { ca }),
    sslpassword: (passphrase) => ({ passphrase }),
    ssl_min_protocol_version: minVersion,
    sslfactory: mode(
      {
        "org.postgresql.ssl.nonvalidatingfactory": "require",
        "org.postgresql.ssl.defaultjavasslfactory": "verify-full",
      },
      "use sslmode and sslrootcert",
    ),
    // The client binds the channel if the server offers that, but cannot insist. Checking the certificate is as safe.
    channel_binding: (value, name) => ({
      ...mode({ disable: undefined, prefer: undefined, require: "verify-full" }, "write disable, prefer or require")(
        value,
        name,
      ),
      bindsChannel: plain(value) !== "disable",
    }),
    gssencmode: mode({ disable: undefined, prefer: undefined }, "GSSAPI is not supported; use sslmode"),
    dbname: kept("database"),
    ...each(
      `user password host port options currentSchema application_name fallback_application_name client_encoding sslnegotiation
       statement_timeout lock_timeout query_timeout idle_in_transaction_session_timeout`,
      kept,
    ),
    ...withoutEffect(
      `pgbouncer uselibpqcompat loginTimeout keepalives keepalives_idle keepalives_interval keepalives_count stringtype
       reWriteBatchedInserts prepareThreshold target_session_attrs`,
    ),
  },
  mysql: {
    ...COMMON,
    ssl: (value, name) =>
      /^\{\s*("rejectUnauthorized"\s*:\s*(true|false))?\s*\}$/.test(value)
        ? { mode: value.includes("false") ? "require" : "verify-full" }
        : ssl(value || "true", name),
    tls: ssl,
    "ssl-mode": mode(MODE_NAMES, "write one of: DISABLED, PREFERRED, REQUIRED, VERIFY_CA, VERIFY_IDENTITY"),
    ...each("ssl-ca serverSslCert", () => (ca) => ({ ca })),
    ...each("tls-version tlsVersions enabledTLSProtocols", () => minVersion),
    requireSSL: mode(flag("require")),
    verifyServerCertificate: mode(flag("verify-ca")),
    "ssl-verify-server-cert": mode(flag("verify-full")),
    sslaccept: mode({ strict: "verify-full", acceptinvalidcerts: "require" }, "write strict"),
    ...each("socket socketPath localSocket", () => kept("socket")),
    ...withoutEffect(
      `charset characterSetResults connectionCollation connectionTimeZone timezone allowPublicKeyRetrieval allowMultiQueries
       rewriteBatchedStatements zeroDateTimeBehavior useJDBCCompliantTimezoneShift useLegacyDatetimeCode failOverReadOnly
       maxReconnects tinyInt1isBit cachePrepStmts useServerPrepStmts prepStmtCacheSize prepStmtCacheSqlLimit
       nullCatalogMeansCurrent useCursorFetch useAffectedRows trustServerCertificate connectionLimit parseTime loc`,
    ),
  },
};

/** Of options that disagree about TLS the strictest holds. Throws an OptionError for one that is not known. */
export function readDatabaseOptions(dialect: "postgres" | "mysql", query: URLSearchParams): DatabaseOptions {
  const known = Object.entries(OPTIONS[dialect]);
  let options: DatabaseOptions = { others: {} };
  // In JDBC, ssl=true only turns TLS on if sslmode says how.
  const saysHow = [...query].some(
    ([name, value]) => plain(name) === "sslmode" && /^(require|verify|no-?verify)/i.test(value),
  );
  for (const [name, value] of query) {
    const [, read] = known.find(([candidate]) => plain(candidate) === plain(name)) ?? [];
    if (!read) {
      const guess = closest(
        name,
        known.map(([candidate]) => candidate),
      );
      throw new OptionError(
        `the database option "${name}" is not known`,
        guess ? `did you mean "${guess}"?` : "remove it",
      );
    }
    if (saysHow && name === "ssl" && /^(true|1|)$/i.test(value)) continue;
    const found = read(value, name);
    options = {
      ...options,
      ...found,
      mode: stricter(options.mode, found.mode),
      others: { ...options.others, ...found.others },
    };
  }
  return options;
}

export function stricter(one: TlsMode | undefined, other: TlsMode | undefined): TlsMode | undefined {
  return one && (!other || TLS_MODES.indexOf(one) > TLS_MODES.indexOf(other)) ? one : other;
}
