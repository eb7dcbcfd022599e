// What `npm run console` runs: the shop in site/, and the web console on this example's task and records.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { serveFolder } from "../serve.mjs";

const here = (name) => path.relative(".", path.join(import.meta.dirname, name)) || ".";
const [sluice, state] = [here("../../dist/app/sluice.js"), ["--state", here(".sluice")]];

// The console runs the rule as it is written, so the shop has to be on the rule's own port.
const site = await serveFolder(here("site"), 8080).catch(() => {
  console.error("Port 8080 is in use, so the shop is not served. You can look at its records, but not run it again.");
});
spawnSync(process.execPath, [sluice, "index", "add", here("site"), "--source", "shop", ...state]);
const args = ["serve", here("."), ...state, ...process.argv.slice(2)];
console.log(`$ sluice ${args.join(" ")}`);
const server = spawn(process.execPath, [sluice, ...args], { stdio: "inherit" });
// Ctrl-C reaches the server too, and this waits for it to drain.
process.on("SIGINT", () => undefined).on("SIGTERM", () => server.kill());
[process.exitCode] = await once(server, "close");
site?.close();
