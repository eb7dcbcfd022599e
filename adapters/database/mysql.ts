import net from "node:net";
import type * as Mysql from "mysql2";
import { codeOf } from "../../engine/errors.ts";
import type { Scalar } from "../../engine/values.ts";
import { type DatabaseOptions, stricter, type TlsMode } from "../../rdf/database-options.ts";
import {
  CONNECT_TIMEOUT_MS,
  type Driver,
  type LocatedConnection,
  passOn,
  plainRows,
  type ResultRow,
  serverOf,
  toScalar,
} from "./driver.ts";
import { checksName, optionsOf, tlsSettings } from "./tls.ts";

/** Room for what the protocol adds to each value. */
const BYTES_PER_VALUE = 16;
const packetLimits = new WeakMap<Mysql.Connection, number>();
/** TLS was only preferred for these, and their servers lack it. */
const withoutTls = new WeakSet<LocatedConnection>();

/** As in the mysql client, TLS is preferred unless the socket is local, and naming an authority asks for its use. */
function tlsOptionsOf(url: URL): DatabaseOptions & { mode: TlsMode } {
  const options = optionsOf("mysql", url);
  const { mode, ca, cert, others } = options;
  const implied = ca ? "verify-ca" : cert ? "require" : undefined;
  return {
    ...options,
    mode: mode === "disable" ? mode : (stricter(mode, implied) ?? (others.socket ? "disable" : "prefer")),
  };
}

async function send(client: Mysql.Connection, sql: string, values: Scalar[] = []): Promise<ResultRow[]> {
  const result = await new Promise((resolve, reject) => {
    const done = (error: Error | null, rows: unknown): void => (error ? reject(error) : resolve(rows));
    // `query` would put the values into the text itself, but not every statement can be prepared.
    if (values.length === 0) client.query(sql, done);
    else client.execute(sql, values, done);
  });
  // CALL gives a list of results.
  return plainRows(Array.isArray(result) && Array.isArray(result[0]) ? result[0] : result);
}

async function* rowsOf(client: Mysql.Connection, sql: string, values: Scalar[]): AsyncGenerator {
  const query = values.length === 0 ? client.query(sql) : client.execute(sql, values);
  const rows = query.stream();
  // A statement without a callback is not told that its connection has broken.
  const fail = (error: Error): void => void rows.destroy(error);
  client.once("error", fail);
  try {
    // A statement that selects nothing gives a report, and CALL gives one after its rows.
    for await (const row of rows) if ((row as object).constructor.name !== "ResultSetHeader") yield row;
  } finally {
    client.off("error", fail);
  }
}

async function setUpSession(client: Mysql.Connection, stallMs?: number): Promise<void> {
  // The default level locks the gaps between hashcodes too, and two writers of different records would deadlock.
  await send(client, "set session transaction isolation level read committed");
  // MySQL has no timeout for transactions alone. The pool replaces a connection that was closed for being idle.
  if (stallMs) await send(client, `set session wait_timeout = ${Math.ceil(stallMs / 1000)}`);
  const [row] = await send(client, "select @@max_allowed_packet as bytes");
  packetLimits.set(client, Number(row?.bytes));
}

/** The server answers a packet that is too large by hanging up, which would look like an outage for ever. */
function checkSize(client: Mysql.Connection, values: Scalar[]): void {
  const limit = packetLimits.get(client) ?? Infinity;
  const bytes = values.reduce<number>((sum, value) => sum + Buffer.byteLength(String(value)) + BYTES_PER_VALUE, 0);
  if (bytes > limit)
    throw new Error(`its ${bytes} bytes exceed the server's max_allowed_packet of ${limit}; raise that`);
}

export const mysql: Driver = {
  config(connection) {
    const url = serverOf(connection);
    const host = url.hostname.replace(/^\[|\]$/g, "");
    const port = Number(url.port || 3306);
    const options = tlsOptionsOf(url);
    const { socket: socketPath } = options.others;
    const ssl = options.mode !== "disable" && {
      ...tlsSettings(options, connection.directory),
      verifyIdentity: checksName(options),
    };
    const settings = {
      host,
      port,
      socketPath,
      // The client tells TLS nothing of an IP address, and Node would then check the certificate for "localhost".
      stream:
        !socketPath && net.isIP(host)
          ? () => Object.assign(net.connect({ host, port, noDelay: true, keepAlive: true }), { _host: host })
          : undefined,
      user: decodeURIComponent(url.username),
      password: decodeURIComponent(url.password),
      database: decodeURIComponent(url.pathname.slice(1)),
      charset: "utf8mb4",
      dateStrings: true,
      supportBigNumbers: true,
      connectTimeout: CONNECT_TIMEOUT_MS,
      maxPreparedStatements: 200,
    };
    const afterCreate = (client: Mysql.Connection, done: (error: unknown) => void): void =>
      void setUpSession(client, connection.stallMs).then(done, done);
    const current = (): object => {
      const isPlain = withoutTls.has(connection);
      // knex asks for the settings again once they have expired, and drops the connections that were made with them.
      return { ...settings, ssl: !isPlain && ssl, expirationChecker: () => isPlain !== withoutTls.has(connection) };
    };
    return { client: "mysql2", connection: current, pool: { min: 0, max: 4, afterCreate } };
  },
  fallBack(error, connection) {
    const isOptional = ["allow", "prefer"].includes(tlsOptionsOf(serverOf(connection)).mode);
    if (!isOptional || !/^HANDSHAKE_(NO_SSL_SUPPORT|SSL_ERROR)$/.test(codeOf(error))) return false;
    withoutTls.add(connection);
    return true;
  },
  run(connection, { texts, values }, take) {
    const client = connection as Mysql.Connection;
    // The client binds every number as DOUBLE, which would store 16 digits in a text column as "1.2…e15".
    const isLong = (value: Scalar): boolean => Number.isSafeInteger(value) && Math.abs(value as number) >= 1e15;
    const bound = values.map(toScalar).map((value) => (isLong(value) ? String(value) : value));
    checkSize(client, bound);
    return take ? passOn(rowsOf(client, texts.join("?"), bound), take) : send(client, texts.join("?"), bound);
  },
  isRemote: true,
  quote: (name) => `\`${name.replaceAll("`", "``")}\``,
  types: { text: "longtext character set utf8mb4", number: "double", hashcode: "varchar(32) character set ascii" },
  tableOptions: " engine = InnoDB default charset = utf8mb4",
  forUpdate: " for update",
  maxNameBytes: 64 * 3,
};
