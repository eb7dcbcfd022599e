// A real nginx with TLS on loopback, set up as docs/guides/server.md says.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import net from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, onTestFinished } from "vitest";
import { blocksOf, readPage } from "../docs/markdown.ts";
import { findProgram } from "./needs.ts";

const nginx = findProgram("nginx", ["/usr/sbin"]);
export const NGINX = { found: Boolean(nginx), install: "nginx (apt-get install nginx-light)" };
const HOST = "sluice.test";

/** Gives the address that people use, which the server must be told before the proxy is told the server's. */
export async function reverseProxy() {
  const probe = net.createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  const folder = mkdtempSync(path.join(tmpdir(), "sluice-proxy-"));
  let child;
  onTestFinished(async () => {
    probe.close();
    if (child?.kill()) await once(child, "exit");
    rmSync(folder, { recursive: true, force: true });
  });

  async function forwardTo(serverUrl) {
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", "sluice.key"];
    execFileSync("openssl", ["req", "-x509", ...key, "-subj", `/CN=${HOST}`, "-out", "sluice.pem"], {
      cwd: folder,
      stdio: "ignore",
    });
    const site = blocksOf(readPage("docs/guides/server.md"))
      .find(({ text }) => text.includes("proxy_pass"))
      .text.replace("listen 443", `listen 127.0.0.1:${port}`)
      .replace("sluice.example.com", HOST)
      .replaceAll("/etc/ssl", folder)
      .replace("http://127.0.0.1:7700", serverUrl);
    const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${folder};`);
    const alone = "daemon off; master_process off; pid nginx.pid; events {}";
    writeFileSync(path.join(folder, "nginx.conf"), `${alone} http { access_log off; ${scratch.join(" ")}\n${site} }`);
    await once(probe.close(), "close");
    child = spawn(nginx, ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], {
      stdio: ["ignore", "ignore", "inherit"],
    });
    const answers = () =>
      new Promise((resolve) => {
        const socket = net
          .connect(port, "127.0.0.1", () => resolve(Boolean(socket.destroy())))
          .on("error", () => resolve(false));
      });
    await expect.poll(answers, { timeout: 60_000 }).toBe(true);
  }
  return { origin: `https://${HOST}:${port}`, forwardTo };
}
