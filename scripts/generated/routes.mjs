// The page of routes, from the /openapi.json of a server that is started for the purpose.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { paragraphs, sentence, table } from "./markdown.mjs";

const INTRODUCTION = `# Routes

This page lists every route of \`sluice serve\`. [The HTTP API](api.md) explains logging in, paging and errors. A running
server describes the same routes at \`/openapi.json\`, with the type of every field and answer.

The role is the least that a caller needs. The role \`search\` stands for a reader, or for anyone if the setting
\`publicSearch\` is on. The last column names the query parameters and the fields of the JSON body.`;

async function describeApi(root) {
  const cwd = mkdtempSync(path.join(tmpdir(), "sluice-routes-"));
  const server = spawn(process.execPath, [path.join(root, "dist/app/sluice.js"), "serve", ".", "--port", "0"], {
    cwd,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const exited = once(server, "exit");
  try {
    for await (const line of createInterface(server.stdout)) {
      const [url] = /http:\/\/[\d.:]+/.exec(line) ?? [];
      if (url) return await (await fetch(`${url}/openapi.json`)).json();
    }
    throw new Error("the server did not start; run node scripts/build.mjs");
  } finally {
    server.kill("SIGKILL");
    await exited;
    rmSync(cwd, { recursive: true, force: true });
  }
}

function inputsOf({ parameters = [], requestBody }) {
  const query = parameters.filter((parameter) => parameter.in === "query").map(({ name }) => `?${name}`);
  const body = Object.keys(requestBody?.content["application/json"]?.schema.properties ?? {});
  return [...query, ...body].map((name) => `\`${name}\``).join(", ");
}

export async function routesPage(root) {
  const { paths } = await describeApi(root);
  const groups = new Map();
  for (const [template, methods] of Object.entries(paths))
    for (const [method, operation] of Object.entries(methods)) {
      const { tags, summary, "x-access": access } = operation;
      const row = [`\`${method.toUpperCase()} ${template}\``, access, sentence(summary), inputsOf(operation)];
      groups.set(tags[0], [...(groups.get(tags[0]) ?? []), row]);
    }
  return paragraphs(
    INTRODUCTION,
    ...[...groups].flatMap(([tag, rows]) => [
      `## ${sentence(tag).slice(0, -1)}`,
      table(["Route", "Role", "Purpose", "Takes"], rows),
    ]),
  );
}
