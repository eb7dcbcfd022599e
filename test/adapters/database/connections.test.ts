import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { SqlTarget } from "../../../adapters/database/sql-target.ts";
import { loadRules } from "../../../services/rules/load.ts";
import { MARIADB, PGBOUNCER, POSTGRES, startMariaDb, startPgBouncer, startPostgres } from "../../support/databases.ts";
import { describeWith, findProgram } from "../../support/needs.ts";
import { workspace } from "../../support/workspace.ts";

const withOpenSsl = ({ found, install }) => ({
  found: found && Boolean(findProgram("openssl")),
  install: `${install} and OpenSSL`,
});
const directory = mkdtempSync(path.join(tmpdir(), "sluice-certificates-"));
afterAll(() => rmSync(directory, { recursive: true }));

/** `ca.pem` signs the server's certificate, which is for 127.0.0.1 alone, and `client.pem`. `other.pem` signs neither. */
function issueCertificates() {
  const signed = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:false";
  for (const [name, more] of Object.entries({
    ca: "",
    other: "",
    server: `${signed} -addext subjectAltName=IP:127.0.0.1`,
    client: signed,
  })) {
    const args = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name} -keyout ${name}.key -out ${name}.pem ${more}`;
    execFileSync("openssl", args.trim().split(" "), { cwd: directory, stdio: "pipe" });
  }
  const [cert, key, ca] = ["server.pem", "server.key", "ca.pem"].map((name) =>
    readFileSync(path.join(directory, name)),
  );
  return { cert, key, ca };
}

/** Gives "tls", "plain" or the failure's message. */
async function connect(location) {
  const dialect = location.split(":")[0];
  const question = {
    postgres: "select cipher as Value from pg_stat_ssl where pid = pg_backend_pid()",
    mysql: "show session status like 'Ssl_cipher'",
  }[dialect];
  let target;
  try {
    target = new SqlTarget({ directory, columns: [] }, { sqls: [] }, { dialect, location });
    await target.connect();
    let row;
    await target.query([{ texts: [question], values: [] }], async (rows) => void (row ??= rows[0]));
    return (row.value ?? row.Value) ? "tls" : "plain";
  } catch (error) {
    return error.message;
  } finally {
    await target?.close();
  }
}

function testAddresses(start, rows) {
  const servers = {};
  beforeAll(async () => void Object.assign(servers, await start(issueCertificates())));
  afterAll(() => Promise.all(Object.values(servers).map((server) => server.stop())));
  const addressOf = (written) =>
    written.replace(
      /^(?:(\w+)@)?(secure|plain)(-by-name)?/,
      (_, user, name, byName) =>
        Object.assign(new URL(servers[name].url), user && { username: user }, byName && { hostname: "localhost" }).href,
    );
  test.each(rows)("%s: %s", async (written, outcome) => expect(await connect(addressOf(written))).toMatch(outcome));
  return addressOf;
}

const [TLS, PLAIN, NO_TLS, STRANGER, OTHER_NAME] = [
  /^tls$/,
  /^plain$/,
  /does not offer/,
  /name the authority/,
  /connect by a name/,
];

describeWith("TLS to PostgreSQL", withOpenSsl(POSTGRES), () => {
  const hba = [
    "host all sluice all trust",
    "hostssl all strict all trust",
    "hostnossl all lax all trust",
    "hostssl all client all cert",
  ];
  const addressOf = testAddresses(
    async (tls) => {
      const [secure, plain] = await Promise.all([startPostgres({ tls, hba: hba.join("\n") }), startPostgres()]);
      await secure.query("create user strict; create user lax; create user client");
      return { secure, plain };
    },
    [
      ["secure", TLS],
      ["plain", PLAIN],
      ["lax@secure?sslmode=prefer", PLAIN],
      ["secure?sslmode=allow", PLAIN],
      ["strict@secure?sslmode=allow", TLS],
      ["secure?sslmode=disable", PLAIN],
      ["secure?sslmode=require", TLS],
      ["plain?sslmode=require", NO_TLS],
      ["secure?sslmode=require&sslrootcert=other.pem", STRANGER],
      ["secure?sslmode=verify-ca", STRANGER],
      ["secure-by-name?sslmode=verify-ca&sslrootcert=ca.pem", TLS],
      ["secure?sslmode=verify-full&sslrootcert=ca.pem", TLS],
      ["secure-by-name?sslmode=verify-full&sslrootcert=ca.pem", OTHER_NAME],
      ["secure?ssl=true", STRANGER],
      ["secure?ssl=true&sslmode=require", TLS],
      ["secure?sslmode=require&sslrootcert=absent.pem", /cannot read absent.pem/],
      ["client@secure?sslmode=require&sslcert=client.pem&sslkey=client.key", TLS],
      ["client@secure?sslmode=require", /client certificate/],
    ],
  );

  test("PGSSLMODE counts unless the address says otherwise", async () => {
    vi.stubEnv("PGSSLMODE", "require");
    onTestFinished(() => vi.unstubAllEnvs());
    expect(await connect(addressOf("plain"))).toMatch(NO_TLS);
    expect(await connect(addressOf("plain?sslmode=prefer"))).toMatch(PLAIN);
  });

  test("a state's address is read in the same way", async () => {
    const { write, sluice } = workspace();
    write("RDF.xml", '<task id="t"><filter id="f" in="text:a"><key id="k"/></filter></task>');
    const run = (written, status) => sluice(["run", "RDF.xml", "--state", addressOf(written)], { status });
    await run(`secure?sslmode=verify-full&sslrootcert=${directory}/ca.pem`, 0);
    expect((await run("plain?sslmode=require", 1)).stderr).toMatch(NO_TLS);
  });
});

describeWith("TLS to MariaDB", withOpenSsl(MARIADB), () => {
  testAddresses(
    async (tls) => {
      const [secure, plain] = await Promise.all([startMariaDb({ tls }), startMariaDb()]);
      await secure.query("create user client@'127.0.0.1' require x509");
      await secure.query("grant all on *.* to client@'127.0.0.1'");
      return { secure, plain };
    },
    [
      ["secure", TLS],
      ["plain", PLAIN],
      ["secure?ssl-mode=DISABLED", PLAIN],
      ["secure?useSSL=false&useUnicode=true&characterEncoding=utf8", PLAIN],
      ["secure?sslMode=REQUIRED", TLS],
      ["plain?ssl_mode=required", NO_TLS],
      ["plain?requireSSL=true", NO_TLS],
      ['secure?ssl={"rejectUnauthorized":true}', STRANGER],
      ["secure?ssl-ca=other.pem", STRANGER],
      ["secure-by-name?ssl-mode=VERIFY_CA&ssl-ca=ca.pem", TLS],
      ["secure?ssl-mode=VERIFY_IDENTITY&ssl-ca=ca.pem", TLS],
      ["secure-by-name?ssl-mode=VERIFY_IDENTITY&ssl-ca=ca.pem", OTHER_NAME],
      ["client@secure?ssl-cert=client.pem&ssl-key=client.key", TLS],
      ["client@secure", /Access denied/],
    ],
  );
});

test.each([
  ["postgres://h/d?sslmod=require", 'did you mean "sslmode"?'],
  ["postgres://h/d?sslmode=strict", "write one of: disable, allow"],
  ["jdbc:mysql://h/d?trustCertificateKeyStoreUrl=file:a.jks", "is not known"],
  ["mysql://h/d?ssl=Amazon RDS", "is not a valid ssl"],
])("%s is a mistake in the rule", async (url, message) => {
  const rule = `<task id="t"><filter id="f" in="text:a"><key id="k"/></filter><database url="${url}"/></task>`;
  await expect(loadRules([workspace().write("RDF.xml", rule)])).rejects.toThrow(message);
});

describeWith("behind PgBouncer", PGBOUNCER, () => {
  let postgres, pooler;
  beforeAll(async () => void (pooler = await startPgBouncer((postgres = await startPostgres()))));
  afterAll(() => Promise.all([pooler.stop(), postgres.stop()]));
  const rule = (url) => `<task id="t"><filter id="f" in="text:a,b,c"><rows regex="\\w"/><key id="k"/></filter>
    <database url="${url}" table="letters"><setup>create table if not exists log (k text)</setup><sql>insert into log values (\${f.k})</sql></database></task>`;

  test("a target works in transaction mode, and leaves no setting in the pool", async () => {
    await postgres.query("create schema shop");
    await Promise.all([1, 2, 3].map(() => pooler.query("select pg_sleep(0.1)")));
    const { write, sluice } = workspace();
    write("RDF.xml", rule(`${pooler.url}?currentSchema=shop&amp;statement_timeout=9000`));
    for (let runs = 0; runs < 2; runs++) await sluice(["run", "RDF.xml", "--state", pooler.sessionUrl]);
    expect(await postgres.query("select k from shop.letters join shop.log using (k) order by k")).toEqual(
      [..."abc"].map((k) => ({ k })),
    );
    for (let sessions = 0; sessions < 3; sessions++)
      expect(
        await pooler.query("select current_schema() as schema, current_setting('statement_timeout') as ms"),
      ).toEqual([{ schema: "sluice", ms: "0" }]);
  });

  test("what cannot work there is refused by name", async () => {
    const { write, sluice } = workspace();
    write("RDF.xml", rule(`${pooler.url}?options=-c%20work_mem%3D8MB`));
    expect((await sluice(["run", "RDF.xml"], { status: 1 })).stderr).toMatch(/parameter: options.*PgBouncer/);
    for (const command of [
      ["run", "RDF.xml"],
      ["users", "list"],
    ])
      expect((await sluice([...command, "--state", pooler.url], { status: 2 })).stderr).toContain("transaction mode");
  });
});
