// Loopback proxies that can partition a cluster. A cut holds the bytes back and delivers them when it heals, as TCP does.
import { once } from "node:events";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import net from "node:net";

/** Processes and their sockets come and go while /proc is read. */
function orNone(read) {
  try {
    return read();
  } catch {
    return [];
  }
}

/** The local ports of the sockets of a process and its children. */
export function portsOf(pid) {
  const children = orNone(() => readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? []);
  const files = [pid, ...children].flatMap((each) =>
    orNone(() => readdirSync(`/proc/${each}/fd`)).flatMap((fd) => orNone(() => readlinkSync(`/proc/${each}/fd/${fd}`))),
  );
  return readFileSync("/proc/net/tcp", "utf8")
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter((fields) => files.includes(`socket:[${fields[9]}]`))
    .map((fields) => parseInt(fields[1].split(":")[1], 16));
}

export async function freePort() {
  const server = net.createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export class Network {
  #links = new Set();
  /** For a proxy's name, the processes that cannot reach it. */
  #blocked = () => [];

  /** Gives the port of a new proxy for a port. */
  async proxy(name, port) {
    const server = net.createServer({ noDelay: true, allowHalfOpen: true }, (client) => {
      const upstream = net.connect({ port, host: "127.0.0.1", noDelay: true, allowHalfOpen: true });
      const link = { name, from: client.remotePort, held: undefined };
      const pass = (action) => (link.held ? link.held.push(action) : action());
      for (const [from, to] of [
        [client, upstream],
        [upstream, client],
      ]) {
        from.on("data", (chunk) => pass(() => to.write(chunk)));
        from.on("end", () => pass(() => to.end()));
        from.on("error", () => pass(() => to.destroy()));
      }
      client.on("close", () => pass(() => this.#links.delete(link)));
      this.#links.add(link);
      this.#hold(name, [link]);
    });
    await once(server.listen(0, "127.0.0.1").unref(), "listening");
    return server.address().port;
  }

  /** Gives the number of open connections that it has cut. */
  cut(blocked) {
    this.#blocked = blocked;
    const links = [...this.#links];
    for (const name of new Set(links.map((link) => link.name))) this.#hold(name, links);
    return links.filter(({ held }) => held).length;
  }

  heal() {
    this.#blocked = () => [];
    for (const link of this.#links) {
      const { held = [] } = link;
      link.held = undefined;
      for (const action of held) action();
    }
  }

  #hold(name, links) {
    const ports = this.#blocked(name).flatMap(portsOf);
    for (const link of links) if (link.name === name && ports.includes(link.from)) link.held ??= [];
  }
}
