import http from "node:http";
import { onTestFinished } from "vitest";

/** A route that answers with a fixed status, headers and body. */
export const answer =
  (status, headers = {}, body: string | Uint8Array = "") =>
  (_request, response) =>
    void response.writeHead(status, headers).end(body);

export const linksTo = (...urls) => urls.map((url) => `<a href="${url}">link</a>`).join("");

/**
 * Serves routes on loopback until the test ends. A route is looked up by path and query, then by path, then as "*".
 * It is a page, or a function that returns one or answers by itself. robots.txt is 404 unless it has a route.
 */
export async function serve(routes) {
  const requests = [];
  const server = http.createServer((request, response) => {
    const chunks = [];
    request.on("data", (chunk) => chunks.push(chunk));
    request.on("end", async () => {
      const { url, method, headers } = request;
      const seen = { url, method, headers, body: Buffer.concat(chunks).toString("latin1"), at: performance.now() };
      const isRobots = url === "/robots.txt";
      if (!isRobots) requests.push(seen);
      const route =
        routes[url] ?? routes[url.replace(/\?.*/, "")] ?? (isRobots ? answer(404) : (routes["*"] ?? answer(404)));
      const page = typeof route === "function" ? await route(seen, response) : route;
      if (typeof page === "string") answer(200, { "content-type": "text/html; charset=utf-8" }, page)(seen, response);
    });
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  const paths = () => requests.map(({ url }) => url);
  return { url: `http://${host}`, host, requests, paths, hits: (url) => paths().filter((path) => path === url).length };
}

/** Has any kind of server listen on loopback until the test ends, and gives its port. */
export async function listen(server) {
  const sockets = [];
  await new Promise((resolve) =>
    server.on("connection", (socket) => sockets.push(socket)).listen(0, "127.0.0.1", resolve),
  );
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}
