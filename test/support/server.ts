// A real `sluice serve`, from the build, on a free port.
import { spawn, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { onTestFinished } from "vitest";
import { SLUICE } from "./workspace.ts";

export const PASSWORD = "correct horse battery";

/** For one test. It is killed when the test ends. */
export async function serve(options = {}) {
  const server = await startServer(options);
  onTestFinished(() => server.close());
  return server;
}

/**
 * For `beforeAll`; call `close` in `afterAll`. It serves `rules/` in `dir`, by default a new folder, after writing
 * `files` there by their paths. With `token` it uses an admin that exists, as on a cluster's second node; with
 * `setUp: false` it makes none. The users are named after their roles, and have the password above.
 */
export async function startServer({
  dir = "",
  rules = "rules",
  files = {},
  args = [],
  env = {},
  sluice = SLUICE,
  ...access
} = {}) {
  const folder = dir || realpathSync(mkdtempSync(path.join(tmpdir(), "sluice-server-")));
  const tokens = {};

  function write(name, content) {
    const file = path.join(folder, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, content);
    return file;
  }

  /** Gives `{ status, headers, body }`. The body is parsed if it is JSON. */
  async function request(method, address, body?, headers = {}) {
    const response = await fetch(new URL(address, server.url), {
      method,
      redirect: "manual",
      headers: { ...(body !== undefined && { "content-type": "application/json" }), ...headers },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = /^application\/(\w+\+)?json\b/.test(response.headers.get("content-type") ?? "");
    return { status: response.status, headers: response.headers, body: isJson && text ? JSON.parse(text) : text };
  }

  async function tokenFrom(...login) {
    const { headers, body, status } = await request("POST", ...login);
    if (status !== 200) throw new Error(`could not log in: ${JSON.stringify(body)}`);
    return (await request("POST", "/api/tokens", { label: "test" }, { cookie: cookiesIn(headers) })).body.token;
  }

  async function start() {
    const port = server.url ? new URL(server.url).port : "0";
    const child = spawn(process.execPath, [sluice, "serve", rules, "--port", port, ...args], {
      cwd: folder,
      // SLUICE_DEBUG also checks each answer against its schema.
      env: { ...process.env, SLUICE_DEBUG: "1", ...env },
    });
    let printed = "";
    server.child = child;
    server.exited = new Promise((resolve) => child.on("exit", (status, signal) => resolve({ status, signal })));
    for (const name of ["stdout", "stderr"])
      child[name].setEncoding("utf8").on("data", (text) => (server.output[name] += text));
    await new Promise((resolve, reject) => {
      child.stdout.on("data", (text) => /Listening on .*\n/.test((printed += text)) && resolve(undefined));
      child.on("close", () => reject(new Error(`the server did not start:\n${server.output.stderr}`)));
    });
    server.url = /Listening on (\S+)/.exec(printed)[1];
    server.setupToken = /token=(\S+)/.exec(printed)?.[1];
  }

  const server = {
    dir: folder,
    url: "",
    setupToken: undefined,
    /** The admin's. */
    token: access.token,
    child: undefined,
    exited: undefined,
    /** Of all its lives. The log is in `stderr`. */
    output: { stdout: "", stderr: "" },
    write,
    /** With no login. */
    request,
    /** A function like `request`, for a role or for "none". */
    as:
      (role) =>
      async (method, address, body?, headers = {}) =>
        request(method, address, body, {
          ...(role !== "none" && { authorization: `Bearer ${await server.tokenOf(role)}` }),
          ...headers,
        }),
    /** As the admin. Gives the body, and throws unless the status is 2xx. */
    async api(method, address, body?) {
      const answer = await server.as("admin")(method, address, body);
      if (answer.status >= 300)
        throw new Error(`${method} ${address}: ${answer.status} ${JSON.stringify(answer.body)}`);
      return answer.body;
    },
    async tokenOf(role) {
      if (role === "admin") return server.token;
      const login = { name: role, password: PASSWORD };
      const add = () => server.as("admin")("POST", "/api/users", { ...login, role });
      return (tokens[role] ??= add().then(() => tokenFrom("/api/session", login)));
    },
    /** Resolves to `{ status, signal }` once it has ended. */
    kill(signal = "SIGKILL") {
      server.child.kill(signal);
      return server.exited;
    },
    /** On the same port and state. */
    async restart(signal = "SIGKILL") {
      await server.kill(signal);
      await start();
    },
    async close() {
      // A run that outlived the server, if only by a moment, would write to the folder while it is removed.
      const isAlive = server.child.exitCode === null && server.child.signalCode === null;
      const runs = isAlive && server.child.kill("SIGSTOP") ? childrenOf(server.child.pid) : [];
      for (const pid of runs) process.kill(pid, "SIGKILL");
      await server.kill();
      if (!dir) await rm(folder, { recursive: true, force: true, maxRetries: 10 });
    },
  };

  mkdirSync(path.resolve(folder, rules), { recursive: true });
  for (const [name, content] of Object.entries(files)) write(name, content);
  try {
    await start();
    const login = { name: "admin", password: PASSWORD };
    if (access.setUp !== false)
      server.token ??= await (server.setupToken
        ? tokenFrom("/api/setup", { ...login, token: server.setupToken })
        : tokenFrom("/api/session", login));
  } catch (error) {
    await server.close();
    throw error;
  }
  return server;
}

function childrenOf(pid) {
  const { stdout } = spawnSync("pgrep", ["-P", String(pid)], { encoding: "utf8" });
  return (stdout?.match(/\d+/g) ?? []).map(Number);
}

/** The Cookie header that answers a response's Set-Cookie. */
export function cookiesIn(headers) {
  return headers
    .getSetCookie()
    .map((cookie) => cookie.split(";")[0])
    .join("; ");
}
