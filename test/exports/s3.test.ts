import { randomBytes } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, test } from "vitest";
import { S3Object } from "../../adapters/files/s3.ts";
import { copyExample } from "../examples/support.ts";
import { runToEnd } from "../server/tasks/support.ts";
import { describeWith } from "../support/needs.ts";
import { DUCKDB, duckdb, startS3, WEED } from "../support/s3.ts";
import { serve as startService } from "../support/server.ts";
import { answer, serve } from "../support/site.ts";
import { jsonLines, workspace } from "../support/workspace.ts";

const MB = 1024 * 1024;

describeWith("S3", WEED, () => {
  let s3;
  beforeAll(async () => void (s3 = await startS3()));
  afterAll(() => s3?.stop());
  const objectAt = (key) => new S3Object(`s3://data/${key}`, undefined, s3.env);

  async function shop() {
    const [site, place] = [await serve({ "/": "<li>淘金盘<li>sieve" }), workspace()];
    place.write(
      "RDF.xml",
      `<task id="t"><filter id="f" in="${site.url}/"><rows css="li"/><key id="name"/></filter></task>`,
    );
    return { site, ...place };
  }

  test("run and export write objects, under any name", async () => {
    const { sluice, dir } = await shop();
    await sluice(["run", "RDF.xml", "--out", "s3://data/day=1/商品 a+b%20(1).jsonl.gz"], { env: s3.env });
    const records = jsonLines(String(gunzipSync(await s3.read("day=1/商品 a+b%20(1).jsonl.gz"))));
    expect(records).toEqual([{ name: "淘金盘" }, { name: "sieve" }]);
    await sluice(["export", "t", "--out", "s3://data/all.csv"], { env: s3.env });
    expect(String(await s3.read("all.csv"))).toBe("\ufeffname\r\n淘金盘\r\nsieve\r\n");
    expect([existsSync(path.join(dir, "s3:")), await s3.keys("uploads")]).toEqual([false, []]);
  });

  test.each([
    ["no key", { AWS_ACCESS_KEY_ID: "" }, /set AWS_ACCESS_KEY_ID/],
    ["a wrong secret", { AWS_SECRET_ACCESS_KEY: "wrong-secret" }, /403 SignatureDoesNotMatch; check AWS_ACCESS/],
    [
      "a key that only reads",
      { AWS_ACCESS_KEY_ID: "reader", AWS_SECRET_ACCESS_KEY: "reader-secret" },
      /403 AccessDenied/,
    ],
  ])("%s is named before any page is asked for", async (_, env, message) => {
    const { start, site } = await shop();
    const { status, stderr } = await start(["run", "RDF.xml", "--out", "s3://data/a.csv"], { ...s3.env, ...env }).done;
    expect(stderr).toMatch(message);
    expect(stderr).not.toContain("-secret");
    expect([status > 0, site.requests]).toEqual([true, []]);
  });

  describeWith("and DuckDB", DUCKDB, () => {
    test("the example goes from JSON Lines to Parquet in a bucket", async () => {
      const { dir, sluice, write } = workspace();
      copyExample("data-lake", dir);
      await sluice(["run", "RDF.xml", "--out", "orders.parquet"]);
      await sluice(["export", "orders", "--out", "s3://data/orders/latest.parquet"], { env: s3.env });
      const columns = "id, strftime(placed, '%Y-%m-%d %H:%M') as placed, len(skus) as skus, total::double as total";
      for (const file of [
        path.join(dir, "orders.parquet"),
        write("copy.parquet", await s3.read("orders/latest.parquet")),
      ])
        expect(duckdb(`set timezone = 'UTC'; select ${columns} from '${file}' order by id`)).toEqual([
          { id: 1001, placed: "2026-03-01 02:00", skus: 1, total: 25 },
          { id: 1002, placed: "2026-03-02 08:30", skus: 2, total: 27.75 },
        ]);
    });
  });

  /** A task that stores two copies of one file, and reads them. */
  async function notices(prefix) {
    const file = (request, response) =>
      (request.headers["if-none-match"]
        ? answer(304)
        : answer(200, { etag: '"1"', "content-type": "text/plain" }, "清淤通知"))(request, response);
    const site = await serve({ "/": '<a href="/a">a</a><a href="/b">b</a>', "*": file });
    const rule = `<task id="t" files="s3://data/${prefix}/">
      <filter id="f" in="${site.url}/"><rows css="a"/><key id="name"/><key id="file" css="@href" type="file"/></filter>
      <filter id="d" in="f.file" class="document"/><database hashcode="f.name"/></task>`;
    return { site, rule };
  }

  test("downloads are stored once, read back, and fetched again when the bucket has lost them", async () => {
    const [{ site, rule }, { sluice, write, dir }] = [await notices("files"), workspace()];
    write("RDF.xml", rule);
    write("tmp/.keep", "");
    const env = { ...s3.env, TMPDIR: path.join(dir, "tmp") };
    const run = async () => jsonLines((await sluice(["run", "RDF.xml", "--out", "-"], { env })).stdout);
    const records = await run();
    const keys = await s3.keys("list-type=2&prefix=files/");
    expect(keys).toEqual([expect.stringMatching(/^files\/(\w\w)\/\1\w{30}\.txt$/)]);
    expect(records).toMatchObject(Array(2).fill({ file: `s3://data/${keys[0]}`, text: "清淤通知" }));
    expect(readdirSync(env.TMPDIR).filter((name) => name.startsWith("sluice-"))).toEqual([]);

    await run();
    expect(site.requests.at(-1).headers["if-none-match"]).toBe('"1"');
    await s3.ask(`data/${keys[0]}`, { method: "DELETE" });
    await run();
    expect(String(await s3.read(keys[0]))).toBe("清淤通知");
  });

  test("the server previews a file that is in a bucket", async () => {
    const server = await startService({ env: s3.env, files: { "rules/t.xml": (await notices("served")).rule } });
    await runToEnd(server, "t");
    const [{ hashcode }] = (await server.api("GET", "/api/tasks/t/records")).items;
    const [{ key, bytes }] = (await server.api("GET", `/api/previews?id=${hashcode}`)).files;
    const { body } = await server.as("reader")("GET", `/api/previews/file?id=${hashcode}&file=${key}`);
    expect([bytes, String(body)]).toEqual([12, "清淤通知"]);
  });

  test("a large object goes in parts, and a failed one leaves the old object and no parts", async () => {
    const bytes = randomBytes(17 * MB);
    await objectAt("large").write([bytes.subarray(0, 5), bytes.subarray(5, 16 * MB), bytes.subarray(16 * MB)]);
    async function* failing() {
      yield Buffer.alloc(9 * MB);
      throw new Error("no more");
    }
    await expect(objectAt("large").write(failing())).rejects.toThrow("no more");
    expect((await s3.read("large")).equals(bytes)).toBe(true);
    expect(await s3.keys("uploads")).toEqual([]);
  });

  test("a server that is no store is named", async () => {
    const site = await serve({ "*": "<h1>Welcome</h1>" });
    const object = new S3Object("s3://data/a", undefined, { ...s3.env, AWS_ENDPOINT_URL_S3: site.url });
    await expect(object.checkWritable()).rejects.toThrow(/does not answer as S3 does/);
    await expect(object.write(["x"])).rejects.toThrow(/does not answer as S3 does/);
  });
});
