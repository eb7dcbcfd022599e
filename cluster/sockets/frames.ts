// The bytes on a connection. docs/reference/cluster-protocol.md specifies them.
import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import { SluiceError } from "../../engine/errors.ts";

const PROTOCOL_VERSION = 1;
export const MAX_FRAME_BYTES = 64 * 1024 * 1024;
const MAGIC = Buffer.from("SLCB");
const NONCE_BYTES = 32;
const HELLO_BYTES = MAGIC.length + 1 + NONCE_BYTES;
const LENGTH_BYTES = 4;
const TAG_BYTES = 32;

export type Side = "client" | "server";

export class ProtocolError extends SluiceError {
  override readonly name = "ProtocolError";
}

/** Signs or checks the bytes of one direction. Its key holds for one connection, and it counts what it has signed. */
class Signer {
  readonly #key: Buffer;
  #count = 0n;

  constructor(secret: string, sender: Side, hellos: Buffer) {
    this.#key = createHmac("sha256", secret).update(sender).update(hellos).digest();
  }

  tag(bytes: Buffer): Buffer {
    const count = Buffer.alloc(8);
    count.writeBigUInt64BE(this.#count++);
    return createHmac("sha256", this.#key).update(count).update(bytes).digest();
  }
}

/** One end of a connection, without the socket. After it has thrown, the connection must be closed. */
export class Framer {
  readonly #hello = Buffer.concat([MAGIC, Buffer.of(PROTOCOL_VERSION), randomBytes(NONCE_BYTES)]);
  #signers: { own: Signer; other: Signer } | undefined;
  #stage: "hello" | "proof" | "header" | "body" = "hello";
  #wanted = HELLO_BYTES;
  #chunks: Buffer[] = [];
  #size = 0;

  constructor(
    private readonly side: Side,
    private readonly secret: string,
    private readonly write: (bytes: Buffer) => void,
  ) {
    if (side === "client") write(this.#hello);
  }

  /** The other end has proved that it knows the secret. */
  get isOpen(): boolean {
    return this.#stage === "header" || this.#stage === "body";
  }

  /** The other end has begun the handshake. */
  get isGreeted(): boolean {
    return this.#stage !== "hello";
  }

  send(body: Buffer): void {
    checkLength(body.length);
    const length = Buffer.alloc(LENGTH_BYTES);
    length.writeUInt32BE(body.length);
    this.write(Buffer.concat([length, this.#tag(length), body, this.#tag(body)]));
  }

  /** Takes bytes as they come, and gives the bodies of the frames that they complete. */
  receive(chunk: Buffer): Buffer[] {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    if (this.#stage === "hello") this.#checkGreeting();
    const bodies: Buffer[] = [];
    while (this.#size >= this.#wanted) {
      const bytes = this.#take(this.#wanted);
      if (this.#stage === "hello") this.#onHello(bytes);
      else if (this.#stage === "header") {
        // The length is signed too, so that nobody on the way can make this end wait and buffer.
        const length = this.#verified(bytes).readUInt32BE();
        checkLength(length);
        this.#expect("body", length);
      } else {
        const body = this.#verified(bytes);
        if (this.#stage === "body") bodies.push(body);
        // The server proves itself second, so that a stranger who connects gets nothing to guess the secret from.
        else if (this.side === "server") this.write(this.#tag(body));
        this.#expect("header", LENGTH_BYTES);
      }
    }
    return bodies;
  }

  #checkGreeting(): void {
    const start = Buffer.concat(this.#chunks, Math.min(this.#size, MAGIC.length + 1));
    if (!start.subarray(0, MAGIC.length).equals(MAGIC.subarray(0, start.length)))
      throw new ProtocolError("not-a-node", "it does not speak the cluster's protocol, or only one end uses TLS");
    const version = start[MAGIC.length];
    if (version === undefined || version === PROTOCOL_VERSION) return;
    if (this.side === "server") this.write(this.#hello);
    throw new ProtocolError(
      "protocol-version",
      `it speaks version ${version} of the protocol and this node version ${PROTOCOL_VERSION}; run one Sluicebox version on all nodes`,
    );
  }

  #onHello(hello: Buffer): void {
    const isClient = this.side === "client";
    const hellos = Buffer.concat(isClient ? [this.#hello, hello] : [hello, this.#hello]);
    this.#signers = {
      own: new Signer(this.secret, this.side, hellos),
      other: new Signer(this.secret, isClient ? "server" : "client", hellos),
    };
    this.write(isClient ? this.#tag(Buffer.alloc(0)) : this.#hello);
    this.#expect("proof", 0);
  }

  #expect(stage: "proof" | "header" | "body", signedBytes: number): void {
    this.#stage = stage;
    this.#wanted = signedBytes + TAG_BYTES;
  }

  #tag(bytes: Buffer): Buffer {
    if (!this.#signers) throw new Error("the handshake has not begun");
    return this.#signers.own.tag(bytes);
  }

  #verified(signed: Buffer): Buffer {
    const bytes = signed.subarray(0, -TAG_BYTES);
    if (this.#signers && timingSafeEqual(this.#signers.other.tag(bytes), signed.subarray(-TAG_BYTES))) return bytes;
    if (this.isOpen) throw new ProtocolError("bad-frame", "a message was changed, repeated or lost on its way");
    throw new ProtocolError("wrong-secret", "it has another SLUICE_CLUSTER_SECRET; give all nodes the same");
  }

  #take(count: number): Buffer {
    const all = this.#chunks.length === 1 ? (this.#chunks[0] as Buffer) : Buffer.concat(this.#chunks);
    this.#size -= count;
    this.#chunks = this.#size > 0 ? [all.subarray(count)] : [];
    return all.subarray(0, count);
  }
}

function checkLength(length: number): void {
  if (length > MAX_FRAME_BYTES)
    throw new ProtocolError("too-large", `a message of ${length} bytes is over the limit of 64 MB; ask for fewer hits`);
}
