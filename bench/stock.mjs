// Comments a second of the stock class, on one thread: node bench/stock.mjs [COUNT] [FILE]
// FILE has a comment a line. Without it, comments are put together from the clauses below.
import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";

const ROUNDS = 5;
const root = path.join(import.meta.dirname, "..");
const [count, file] = [Number(process.argv[2] ?? 100_000), process.argv[3]];
if (!(count >= 1)) throw new Error("usage: node bench/stock.mjs [COUNT] [FILE]");

const CLAUSES = [
  ["今日放量突破年线", "跌破60日均线后走势偏弱", "近期缩量横盘整理", "MACD金叉且量能温和放大", "上半年净利润大幅增长"],
  ["机构连续三日减仓", "上方12.8元附近压力较大", "短线有望延续反弹", "公司昨晚发布了公告", "板块整体表现一般"],
  [
    "可逢低吸纳",
    "不宜追高",
    "若跌破9.5元则止损",
    "建议继续持有，不着急卖出",
    "我已加仓",
    "维持“增持”评级",
    "暂时观望为好",
  ],
];

function inventedComments() {
  const shares = readFileSync(path.join(root, "filters/stock/data/a-shares.csv"), "utf8").trim().split("\n").slice(1);
  let seed = 1;
  const pick = (items) => items[(seed = (seed * 48271) % 2147483647) % items.length];
  return Array.from({ length: count }, () => {
    const [code, name] = pick(shares).split(",");
    return `${pick([name, code, `${name}（${code}）`])}${CLAUSES.map(pick).join("，")}。`;
  });
}

// Inside the package, so that the bundle finds its dependencies and its data.
const outfile = path.join(root, "dist/bench/stock.js");
const entryPoints = [path.join(root, "filters/stock/stock.ts")];
await build({ entryPoints, outfile, bundle: true, format: "esm", platform: "node", packages: "external" });
const { default: Stock } = await import(pathToFileURL(outfile));

const comments = file ? readFileSync(file, "utf8").split(/\r?\n/).filter(Boolean) : inventedComments();
const inputs = comments.map((text) => ({ text, bytes: Buffer.from(text), url: "", contentType: "" }));
const stock = new Stock();
const loadStart = performance.now();
stock.run(inputs[0]);
const loadMs = Math.round(performance.now() - loadStart);

const rounds = Array.from({ length: ROUNDS }, () => {
  const [start, cpuStart] = [performance.now(), process.cpuUsage()];
  let advised = 0;
  for (let index = 0; index < count; index++) if (stock.run(inputs[index % inputs.length])[0]?.action) advised++;
  const { user, system } = process.cpuUsage(cpuStart);
  return {
    commentsPerSecond: Math.round((count * 1e3) / (performance.now() - start)),
    commentsPerCpuSecond: Math.round((count * 1e6) / (user + system)),
    advised,
  };
});
const median = rounds.sort((a, b) => a.commentsPerSecond - b.commentsPerSecond)[ROUNDS >> 1];
const meanLength = Math.round(comments.reduce((sum, { length }) => sum + length, 0) / comments.length);
console.log(JSON.stringify({ count, meanLength, loadMs, ...median, node: process.version, cpu: cpus()[0]?.model }));
