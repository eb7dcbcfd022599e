import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import net from "node:net";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { splitAddress } from "../../cluster/sockets/address.ts";
import { Channel } from "../../cluster/sockets/channel.ts";
import { Framer } from "../../cluster/sockets/frames.ts";
import { Links } from "../../cluster/sockets/links.ts";
import { Listener } from "../../cluster/sockets/listener.ts";
import { SluiceError } from "../../engine/errors.ts";
import { describeWith, findProgram } from "../support/needs.ts";
import { workspace } from "../support/workspace.ts";

const PATIENCE_MS = 60_000;
const OPENSSL = { found: Boolean(findProgram("openssl")), install: "OpenSSL (apt-get install openssl)" };

async function listen(security = { secret: "secret" }) {
  const refusals = [];
  const listener = new Listener(security, {
    async answer({ echo, fail, hang }) {
      if (fail) throw new SluiceError("asked-for", fail);
      return hang ? new Promise(() => {}) : echo;
    },
    onRefusal: (_, reason) => refusals.push(reason.code),
  });
  onTestFinished(() => listener.close());
  return { listener, refusals, address: await listener.listen("127.0.0.1:0") };
}

function linksWith(security = { secret: "secret" }, onBreak = undefined) {
  const links = new Links(security, onBreak);
  onTestFinished(() => links.close());
  return links;
}

test("requests are answered in any order, and one that fails or is late harms no other", async () => {
  const { address } = await listen();
  const links = linksWith();
  const large = "字".repeat(1_000_000);
  const answers = await Promise.allSettled([
    links.request(address, { hang: true }, 50),
    links.request(address, { fail: "no" }, PATIENCE_MS),
    links.request(address, { echo: large }, PATIENCE_MS),
  ]);
  expect(answers.map(({ value, reason }) => reason?.code ?? value === large)).toEqual(["late", "asked-for", true]);
});

test("garbage closes only its own connection", async () => {
  const { address, refusals } = await listen();
  const breaks = [];
  const links = linksWith(undefined, (id) => breaks.push(id));
  await links.request(address, {}, PATIENCE_MS);
  const afterHandshake = (body) => (socket) => {
    const framer = new Framer("client", "secret", (bytes) => socket.write(bytes));
    socket.on("data", (chunk) => (framer.receive(chunk), framer.isOpen && framer.send(Buffer.from(body))));
  };
  for (const talk of [
    (socket) => socket.write("GET / HTTP/1.1\r\n\r\n"),
    (socket) => socket.write("SLCB\x07"),
    (socket) => socket.write(`SLCB\x01${"x".repeat(100_000)}`),
    afterHandshake("{not json"),
    afterHandshake("null"),
  ]) {
    const socket = net.connect(splitAddress(address)).on("error", () => {});
    talk(socket);
    await new Promise((resolve) => socket.on("close", resolve).resume());
  }
  expect(refusals).toEqual(["not-a-node", "protocol-version", "wrong-secret", "bad-frame", "bad-frame"]);
  expect(await links.request(address, { echo: 1 }, PATIENCE_MS)).toBe(1);
  expect(breaks).toEqual([]);
});

test.each([null, 0, { code: 1 }, { message: { toString: 1 } }])("the error %j is no result", async (error) => {
  const server = net.createServer((socket) => {
    const channel = new Channel(socket, "server", "secret", {
      onMessage: ({ id }) => channel.send({ id, error }),
      onClose() {},
    });
  });
  onTestFinished(() => void server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const asked = linksWith().request(`127.0.0.1:${server.address().port}`, {}, PATIENCE_MS);
  await expect(asked).rejects.toMatchObject({ code: "bad-answer" });
});

test("idle connections do not keep a node out", async () => {
  const { address } = await listen();
  const idle = Array.from({ length: 300 }, () => net.connect(splitAddress(address)).on("error", () => {}));
  onTestFinished(() => idle.forEach((socket) => socket.destroy()));
  await Promise.all(idle.map((socket) => once(socket, "connect")));
  expect(await linksWith().request(address, { echo: 1 }, PATIENCE_MS)).toBe(1);
});

test("a wrong secret, a taken port and a node that has gone are explained", async () => {
  const { address, listener } = await listen();
  await expect(linksWith({ secret: "other" }).request(address, {}, PATIENCE_MS)).rejects.toThrow(/same SLUICE_CLUSTER/);
  await expect(new Listener({ secret: "" }, {}).listen(address)).rejects.toThrow(/another program listens/);
  const breaks = [];
  const links = linksWith(undefined, (id) => breaks.push(id));
  await links.request(address, {}, PATIENCE_MS);
  const unanswered = expect(links.request(address, { hang: true }, PATIENCE_MS)).rejects.toThrow(/cannot reach/);
  await listener.close();
  await unanswered;
  expect(breaks).toEqual([address]);
});

describeWith("with TLS", OPENSSL, () => {
  test("a node trusts the shared certificate, or those that its authority gave for the address", async () => {
    const { dir } = workspace();
    const issue = (name, more = "") => {
      const args = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name} -keyout ${name}.key -out ${name}.pem ${more}`;
      execFileSync("openssl", args.trim().split(" "), { cwd: dir, stdio: "pipe" });
      return { cert: readFileSync(path.join(dir, `${name}.pem`)), key: readFileSync(path.join(dir, `${name}.key`)) };
    };
    const [shared, stranger, authority] = [issue("shared"), issue("stranger"), issue("authority")];
    const signed = (name, ip) => ({
      ...issue(name, `-CA authority.pem -CAkey authority.key -addext subjectAltName=IP:${ip}`),
      ca: authority.cert,
    });
    const [here, elsewhere] = [signed("here", "127.0.0.1"), signed("elsewhere", "192.0.2.1")];
    for (const [server, client, outcome] of [
      [shared, shared, "hello"],
      [here, elsewhere, "hello"],
      [elsewhere, here, /does not match/],
      [stranger, shared, /self.signed/],
      [stranger, here, /self.signed/],
      [shared, undefined, /cannot reach/],
      [undefined, shared, /cannot reach/],
    ]) {
      const { address } = await listen({ secret: "secret", tls: server });
      const asked = linksWith({ secret: "secret", tls: client }).request(address, { echo: "hello" }, PATIENCE_MS);
      expect(await asked.catch(({ message }) => message)).toMatch(outcome);
    }
  });
});
