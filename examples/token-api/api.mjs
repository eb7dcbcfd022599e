// A small API for the example to read: node examples/token-api/api.mjs [PORT]
import { randomUUID } from "node:crypto";
import http from "node:http";
import { json } from "node:stream/consumers";

const ORDERS = ["Gold pan", "Classifier sieve", "Folding sluice", "Pocket scale", "Snuffer bottle"].map(
  (item, index) => ({ id: 101 + index, item }),
);
const PAGE_SIZE = 2;
/** So few that the example has to log in again. */
const USES_OF_A_TOKEN = 2;

export function createApi() {
  const usesLeft = new Map();
  return http.createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://api");
    const send = (status, body, headers) =>
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    if (pathname === "/token") {
      const { key } = await json(request).catch(() => ({}));
      if (key !== "open-sesame") return send(403, { error: "wrong key" });
      const token = randomUUID();
      usesLeft.set(`Bearer ${token}`, USES_OF_A_TOKEN);
      return send(200, { access_token: token });
    }
    if (pathname !== "/orders") return send(404, { error: "not found" });
    const { authorization } = request.headers;
    if (!usesLeft.get(authorization)) return send(401, { error: "log in" });
    usesLeft.set(authorization, usesLeft.get(authorization) - 1);
    const from = Number(searchParams.get("from"));
    const to = from + PAGE_SIZE;
    const link = to < ORDERS.length && { link: `</orders?from=${to}>; rel="next"` };
    return send(200, ORDERS.slice(from, to), { "x-total-count": ORDERS.length, ...link });
  });
}

if (process.argv[1] === import.meta.filename) {
  const api = createApi().listen(Number(process.argv[2] ?? 8080), "127.0.0.1", () =>
    console.log(`The API is at http://127.0.0.1:${api.address().port}/ (Ctrl-C stops it)`),
  );
}
