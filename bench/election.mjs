// Plays seeded histories of faults against the election: node bench/election.mjs [--histories 10000] [--from 1]
// --without check|lock|expiry breaks that safeguard of the lease, to show that the simulation notices.
import { parseArgs } from "node:util";
import { build } from "esbuild";

const { values } = parseArgs({
  options: {
    histories: { type: "string", default: "10000" },
    from: { type: "string", default: "1" },
    without: { type: "string" },
  },
});
const [count, first] = [Number(values.histories), Number(values.from)];
if (!(count >= 1 && Number.isInteger(first))) throw new Error("--histories and --from take whole numbers");
if (![undefined, "check", "lock", "expiry"].includes(values.without))
  throw new Error("--without takes check, lock or expiry");

const { outputFiles } = await build({
  entryPoints: [`${import.meta.dirname}/../test/cluster/support/history.ts`],
  bundle: true,
  format: "esm",
  write: false,
});
const { playHistory } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);

const totals = { histories: count, failed: 0, epochs: 0, accepted: 0, refused: 0 };
for (let seed = first; seed < first + count; seed++) {
  const history = playHistory(seed, values.without);
  for (const name of ["epochs", "accepted", "refused"]) totals[name] += history[name];
  if (history.problems.length > 0 && ++totals.failed <= 10) console.error(`seed ${seed}: ${history.problems[0]}`);
}
console.log(JSON.stringify(totals));
process.exitCode = totals.failed > 0 ? 1 : 0;
