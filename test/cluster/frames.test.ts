import fc from "fast-check";
import { expect, test } from "vitest";
import { Framer, MAX_FRAME_BYTES, ProtocolError } from "../../cluster/sockets/frames.ts";

const RUNS = { seed: 9, numRuns: 300 };
const bytes = (constraints = {}) => fc.uint8Array(constraints).map((array) => Buffer.from(array));

function end(side, secret = "secret") {
  const written = [];
  return {
    framer: new Framer(side, secret, (chunk) => written.push(chunk)),
    take: () => Buffer.concat(written.splice(0)),
  };
}

/** Gives both ends, and all that the client said. */
function connect(serverSecret = "secret") {
  const [client, server] = [end("client"), end("server", serverSecret)];
  const said = [];
  for (let round = 0; round < 2; round++) {
    said.push(client.take());
    server.framer.receive(said.at(-1));
    client.framer.receive(server.take());
  }
  return { client, server, handshake: Buffer.concat(said) };
}

function frame({ framer, take }, body) {
  framer.send(Buffer.from(body));
  return take();
}

test("frames arrive whole and in order, however the bytes are cut", () => {
  const property = (bodies, cuts) => {
    const { client, server } = connect();
    let rest = Buffer.concat(bodies.map((body) => frame(client, body)));
    const received = [];
    for (const cut of [...cuts, Infinity]) {
      received.push(...server.framer.receive(rest.subarray(0, cut)));
      rest = rest.subarray(cut);
    }
    expect(received).toEqual(bodies);
  };
  fc.assert(fc.property(fc.array(bytes()), fc.array(fc.nat(60), { maxLength: 30 }), property), RUNS);
});

test("no changed byte gets through", () => {
  const property = (body, place, flip) => {
    const { client, server } = connect();
    const sent = frame(client, body);
    sent[place % sent.length] ^= flip;
    expect(() => server.framer.receive(sent)).toThrow(ProtocolError);
  };
  fc.assert(fc.property(bytes(), fc.nat(), fc.integer({ min: 1, max: 255 }), property), RUNS);
});

test.each([
  ["from the start", () => end("server")],
  ["after a greeting", (server = end("server")) => (server.framer.receive(Buffer.from("SLCB\x01")), server)],
  ["after the handshake", () => connect().server],
])("garbage %s gives no frame, and is refused within 64 bytes", (_, open) => {
  const property = (chunks) => {
    const { framer } = open();
    const feed = () => chunks.forEach((chunk) => expect(framer.receive(chunk)).toEqual([]));
    expect(feed).toThrow(ProtocolError);
  };
  fc.assert(fc.property(fc.array(bytes({ minLength: 16 }), { minLength: 4 }), property), RUNS);
});

test.each([
  ["a frame that is repeated", ({ client, server }, sent = frame(client, "a")) => [server, sent, sent]],
  ["a frame after one that was dropped", ({ client, server }) => (frame(client, "a"), [server, frame(client, "b")])],
  ["a frame that is reflected", ({ client }) => [client, frame(client, "a")]],
  ["a frame of another connection", ({ server }) => [server, frame(connect().client, "a")]],
  ["a recorded handshake", ({ handshake }) => [end("server"), handshake]],
])("%s is refused", (_, arrange) => {
  const [{ framer }, ...chunks] = arrange(connect());
  const last = chunks.pop();
  for (const chunk of chunks) framer.receive(chunk);
  expect(() => framer.receive(last)).toThrow(ProtocolError);
});

test("a client is not fooled by its own words", () => {
  const { framer, take } = end("client");
  framer.receive(take());
  expect(() => framer.receive(take())).toThrow(/another SLUICE_CLUSTER_SECRET/);
});

test("another secret, another version and too large a frame are named", () => {
  expect(() => connect("other")).toThrow(/another SLUICE_CLUSTER_SECRET/);
  expect(() => end("server").framer.receive(Buffer.from("SLCB\x02"))).toThrow(/version 2/);
  expect(() => connect().client.framer.send(Buffer.allocUnsafe(MAX_FRAME_BYTES + 1))).toThrow(/64 MB/);
});
