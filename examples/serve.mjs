// Serves a folder on loopback, for the examples to read: node examples/serve.mjs FOLDER [PORT]
import { once } from "node:events";
import { realpathSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import http from "node:http";
import path from "node:path";

// No charset is named, so that each file's own declaration counts.
const CONTENT_TYPES = {
  ".css": "text/css",
  ".csv": "text/csv",
  ".html": "text/html",
  ".js": "text/javascript",
  ".json": "application/json",
  ".pdf": "application/pdf",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".txt": "text/plain",
  ".xml": "application/xml",
};

/** Resolves to `{ url, close }` once it listens. Port 0 takes a free one. */
export async function serveFolder(folder, port = 0) {
  const root = path.resolve(folder);
  if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`there is no folder ${root}`);
  const server = http.createServer(async (request, response) => {
    try {
      const name = decodeURIComponent(request.url.replace(/\?.*/, "")).replace(/\/$/, "/index.html");
      const file = path.join(root, name);
      if (path.relative(root, file).split(path.sep)[0] === "..") throw new Error("outside the folder");
      const body = await readFile(file);
      response.writeHead(200, { "content-type": CONTENT_TYPES[path.extname(file)] ?? "application/octet-stream" });
      response.end(body);
    } catch {
      response.writeHead(404, { "content-type": "text/plain" }).end("Not found\n");
    }
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}

async function main([folder, port = "8080"]) {
  try {
    if (!folder || folder.startsWith("-") || !/^\d+$/.test(port) || Number(port) > 65_535)
      throw new Error("usage: node examples/serve.mjs FOLDER [PORT]");
    const { url } = await serveFolder(folder, Number(port));
    console.log(`Serving ${folder} at ${url}/ (Ctrl-C stops it)`);
  } catch (error) {
    console.error(
      error.code === "EADDRINUSE" ? `port ${port} is in use; name another after the folder` : error.message,
    );
    process.exitCode = 2;
  }
}

const script = process.argv[1] ?? "";
if (path.basename(script) === "serve.mjs" && realpathSync(script) === import.meta.filename)
  await main(process.argv.slice(2));
