import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import net from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { AwsClient } from "aws4fetch";
import { vi } from "vitest";
import { findProgram } from "./needs.ts";

export const WEED = { found: findProgram("weed"), install: "SeaweedFS (conda-forge's seaweedfs)" };
export const DUCKDB = { found: findProgram("duckdb"), install: "DuckDB (conda-forge's duckdb-cli)" };

export function duckdb(sql) {
  const script = `set autoinstall_known_extensions = false; ${sql}`;
  return JSON.parse(
    execFileSync(DUCKDB.found, ["-json", "-c", script], { encoding: "utf8", maxBuffer: 1 << 28 }) || "[]",
  );
}

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => net.createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** A SeaweedFS on loopback with the bucket `data`. It checks signatures, and has one key that may only read. */
export async function startS3() {
  const dir = mkdtempSync(path.join(tmpdir(), "sluice-s3-"));
  const identity = (name, actions) => ({
    name,
    actions,
    credentials: [{ accessKey: name, secretKey: `${name}-secret` }],
  });
  const identities = [identity("writer", ["Admin", "Read", "Write", "List"]), identity("reader", ["Read", "List"])];
  writeFileSync(path.join(dir, "s3.json"), JSON.stringify({ identities }));
  const names = ["s3", "master", "volume", "filer"].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  const ports = await freePorts(names.length);
  const settings = {
    ...Object.fromEntries(names.map((name, index) => [name, ports[index]])),
    dir,
    ip: "127.0.0.1",
    "ip.bind": "127.0.0.1",
    s3: true,
    "s3.config": "s3.json",
    "s3.port.iceberg": 0,
    "s3.localSocket": path.join(dir, "s3.sock"),
    "filer.localSocket": path.join(dir, "filer.sock"),
    "master.telemetry": false,
    "master.volumeSizeLimitMB": 100,
    "volume.max": 50,
    "volume.minFreeSpace": 0,
  };
  const flags = Object.entries(settings).map(([name, value]) => `-${name}=${value}`);
  const server = spawn(WEED.found, ["server", ...flags], { cwd: dir, stdio: "ignore" });
  const stop = async () => {
    if (server.kill("SIGKILL")) await once(server, "exit");
    rmSync(dir, { recursive: true, force: true });
  };
  const url = `http://127.0.0.1:${ports[0]}`;
  const client = new AwsClient({ accessKeyId: "writer", secretAccessKey: "writer-secret", service: "s3", retries: 0 });
  async function ask(place, init?) {
    const response = await client.fetch(`${url}/${place}`, init);
    if (!response.ok) throw new Error(`${place}: ${response.status}`);
    return response;
  }
  const withBackoff = (action) => vi.waitFor(action, { timeout: 80_000, interval: 300 });
  try {
    await withBackoff(() => ask("data", { method: "PUT" }));
    await withBackoff(() => ask("data/ready", { method: "PUT", body: "x" }));
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    stop,
    ask,
    env: {
      AWS_ENDPOINT_URL_S3: url,
      AWS_ACCESS_KEY_ID: "writer",
      AWS_SECRET_ACCESS_KEY: "writer-secret",
      AWS_SESSION_TOKEN: "",
    },
    read: async (key) =>
      Buffer.from(await (await ask(`data/${key.split("/").map(encodeURIComponent).join("/")}`)).arrayBuffer()),
    keys: async (query) =>
      Array.from((await (await ask(`data?${query}`)).text()).matchAll(/<Key>(.*?)<\/Key>/g), ([, key]) => key),
  };
}
