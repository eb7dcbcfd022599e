import path from "node:path";
import { OptionError, readDatabaseOptions } from "../database-options.ts";
import type { Connection, Dialect } from "../plan.ts";
import type { RuleElement } from "../read.ts";
import type * as schema from "../schema.ts";
import type { Context } from "./context.ts";

const SUPPORTED = "write sqlite:file.db, postgres://host/name or mysql://host/name";

function dialectIn(name: string): Dialect | undefined {
  if (/sqlite/i.test(name)) return "sqlite";
  if (/postgres|^pg(sql)?$/i.test(name)) return "postgres";
  return /mysql|mariadb/i.test(name) ? "mysql" : undefined;
}

export function compileConnection(context: Context, element: RuleElement<typeof schema.database>): Connection {
  const refuse = (name: "url" | "driver", message: string, hint = SUPPORTED): Connection => {
    context.report.error(element.where(name), "bad-database", message, hint);
    return { dialect: "sqlite" };
  };
  const [url, driver] = [element.get("url"), element.get("driver")];
  const [, scheme, rest = url ?? ""] = /^(?:jdbc:)?([a-z][\w+]+):(.*)$/is.exec(url ?? "") ?? [];
  const isFile = url === undefined || /\.(db|sqlite3?)$/i.test(url);
  const dialect = scheme ? dialectIn(scheme) : isFile ? "sqlite" : dialectIn(driver ?? "");
  if (!dialect)
    return refuse("url", scheme ? `${scheme} databases are not supported` : "the address names no kind of database");
  if (driver && !dialectIn(driver)) return refuse("driver", `the driver ${driver} is not supported`);
  if (driver && dialectIn(driver) !== dialect && !(element.has("url") && url === undefined))
    return refuse(
      "driver",
      `the driver ${driver} does not fit a ${dialect} url`,
      "correct the url, or leave the driver out",
    );
  if (url === undefined) return { dialect };
  if (dialect === "sqlite") {
    const file = rest.replace(/^\/\//, "").replace(/\?.*$/, "");
    if (!file || file === ":memory:") return refuse("url", "a SQLite database needs a file", "write sqlite:file.db");
    return { dialect, location: path.resolve(context.host.directory, file) };
  }
  // JDBC's `jdbc:postgresql:name` means a database on this machine.
  const location = `${dialect}:${rest.startsWith("//") ? rest : scheme ? `//localhost/${rest}` : `//${rest}`}`;
  if (!URL.canParse(location.replace("@/", "@localhost/")))
    return refuse(
      "url",
      "this is not a valid database address",
      `${SUPPORTED}; put a password with special characters in userpassword`,
    );
  try {
    const { searchParams } = new URL(location.replace("@/", "@localhost/"));
    readDatabaseOptions(dialect, searchParams);
  } catch (error) {
    if (error instanceof OptionError) return refuse("url", error.message, error.hint);
    throw error;
  }
  return { dialect, location, username: element.get("username"), password: element.get("userpassword") };
}
