// What `npm start` runs: serves the shop in site/, runs RDF.xml against it, and shows what was stored.
import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import Database from "better-sqlite3";
import { serveFolder } from "../serve.mjs";

const here = (name) => path.relative(".", path.join(import.meta.dirname, name));

// Any free port will do: the rule stores no address, so a record is the same whichever port it came from.
const site = await serveFolder(here("site"));
const args = ["run", here("RDF.xml"), "--param", `site=${site.url}`, "--state", here(".sluice")];
console.log(`\nServing a small shop at ${site.url}/\n\n$ sluice ${args.join(" ")}`);
const sluice = spawn(process.execPath, [here("../../dist/app/sluice.js"), ...args], { stdio: "inherit" });
const [status] = await once(sluice, "close");
site.close();
if (status !== 0) process.exit(status ?? 1);

const db = new Database(here("shop.db"), { fileMustExist: true });
const rows = db.prepare("select name, price, sku, added from items order by added").all();
db.close();
console.log(`\nThe table "items" of the SQLite database ${here("shop.db")} holds ${rows.length} rows:\n`);
console.table(rows);
console.log("\nAnother start adds none. To write a rule of your own, read docs/tutorial.md.");
console.log("To see this task and its records in the web console, run: npm run console");
