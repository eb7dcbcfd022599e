import { once } from "node:events";
import net from "node:net";
import { onTestFinished } from "vitest";

/**
 * Relays connections to a loopback server until the test ends. `relay.cut` sees each chunk that a client sends, and may
 * answer "before" or "after" to break the connection without, or just after, passing the chunk on.
 */
export async function relayTo(address) {
  const url = new URL(address);
  const port = Number(url.port);
  const sockets = new Set();
  const relay = { url: "", cut: () => undefined };
  const server = net.createServer({ noDelay: true }, (client) => {
    const upstream = net.connect({ port, host: "127.0.0.1", noDelay: true });
    for (const socket of [client, upstream]) sockets.add(socket.on("error", () => undefined));
    upstream.pipe(client);
    client.on("close", () => upstream.end());
    client.on("data", (chunk) => {
      const when = relay.cut(chunk);
      if (when !== "before") upstream.write(chunk);
      if (when) client.destroy();
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  url.port = String(server.address().port);
  relay.url = url.href;
  return relay;
}
