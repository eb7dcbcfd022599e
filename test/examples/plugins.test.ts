import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { copyExample, example, served } from "./support.ts";

test("the plug-ins store each specification, and each change of a price", async () => {
  const { dir, write, run, sqlite } = example("plugins");
  copyExample("quick-start/site", path.join(dir, "site"));
  const site = await served(path.join(dir, "site"));
  const query = (statement) => sqlite("catalogue.db", statement);

  await run({ site });
  expect(query("select * from specs")).toHaveLength(9);
  expect(query("select property, amount, unit from specs where sku = 'P-014' order by 1")).toEqual([
    { property: "size", amount: 36, unit: "cm" },
    { property: "weight", amount: 0.6, unit: "kg" },
  ]);

  write("site/index.html", readFileSync(path.join(dir, "site/index.html"), "utf8").replace("$12.50", "$11.00"));
  await run({ site });
  expect(query("select * from prices")).toHaveLength(6);
  expect(query("select sku, price, previous from prices where previous is not null")).toEqual([
    { sku: "P-014", price: 11, previous: 12.5 },
  ]);
});
