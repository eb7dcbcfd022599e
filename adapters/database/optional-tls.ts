import { once } from "node:events";
import net from "node:net";
import { Duplex } from "node:stream";
import tls from "node:tls";

const SSL_REQUEST = Buffer.from("0000000804d2162f", "hex");
/** How an error answers the first message if pg_hba.conf has no line for the connection. */
const NOT_AUTHORIZED = "\0C28000\0";

type Done = (error?: Error | null) => void;

/**
 * A connection to PostgreSQL for the modes `prefer` and `allow`, which the client library lacks. It tries with TLS and
 * without, in the mode's order, and looks to the client like a plain socket.
 */
export class OptionalTlsSocket extends Duplex {
  #socket = new net.Socket();
  #address: net.NetConnectOpts = { port: 0 };
  #isSecure = false;
  /** What the client has sent, for as long as it may have to be sent again the other way. */
  #opening: Buffer[] | undefined = [];
  #timeoutMs = 0;

  constructor(
    private readonly mode: "prefer" | "allow",
    private readonly settings: tls.ConnectionOptions,
  ) {
    super({ allowHalfOpen: false });
  }

  get bytesRead(): number {
    return this.#socket.bytesRead;
  }

  get bytesWritten(): number {
    return this.#socket.bytesWritten;
  }

  connect(port: number, host: string): void {
    this.#address = { port, host, noDelay: true, keepAlive: true };
    this.#open(this.mode === "prefer").then(() => this.emit("connect"), this.#fail);
  }

  /** Each connection has both already. */
  readonly setNoDelay = (): this => this;
  readonly setKeepAlive = (): this => this;
  readonly ref = (): void => void this.#socket.ref();
  readonly unref = (): void => void this.#socket.unref();

  setTimeout(ms: number): this {
    this.#socket.setTimeout((this.#timeoutMs = ms));
    return this;
  }

  override _read(): void {
    this.#socket.resume();
  }

  override _writev(chunks: { chunk: Buffer }[], done: Done): void {
    const buffers = chunks.map(({ chunk }) => chunk);
    this.#opening?.push(...buffers);
    this.#socket.write(buffers.length === 1 ? (buffers[0] as Buffer) : Buffer.concat(buffers), done);
  }

  override _final(done: Done): void {
    this.#socket.end();
    done();
  }

  override _destroy(error: Error | null, done: Done): void {
    this.#socket.destroy();
    done(error);
  }

  readonly #fail = (error: unknown): void => void this.destroy(error as Error);

  async #open(triesTls: boolean): Promise<void> {
    this.#socket.removeAllListeners().destroy();
    this.#isSecure = false;
    await once((this.#socket = net.connect(this.#address)), "connect");
    if (triesTls && (await this.#askForTls()) === "S") {
      const { host = "" } = this.#address as net.TcpNetConnectOpts;
      this.#socket = tls.connect({
        ...this.settings,
        socket: this.#socket,
        servername: net.isIP(host) ? undefined : host,
      });
      this.#isSecure = await once(this.#socket, "secureConnect").then(Boolean, () => false);
      if (!this.#isSecure && !this.destroyed) return this.#open(false);
    } else if (triesTls) this.#opening = undefined;
    if (this.destroyed) return;
    this.#socket.setTimeout(this.#timeoutMs).on("timeout", () => this.emit("timeout"));
    this.#socket
      .on("error", this.#fail)
      .on("close", () => this.push(null))
      .on("data", this.#receive);
  }

  async #askForTls(): Promise<string> {
    const socket = this.#socket;
    socket.write(SSL_REQUEST);
    const [answer] = (await Promise.race([once(socket, "data"), once(socket, "close")])) as [Buffer | boolean];
    if (typeof answer === "boolean")
      throw Object.assign(new Error("the server closed the connection"), { code: "ECONNRESET" });
    if (answer.length > 1) throw new Error("the server does not answer as PostgreSQL does");
    return answer.toString();
  }

  readonly #receive = (chunk: Buffer): void => {
    const opening = this.#opening;
    this.#opening = undefined;
    if (opening && chunk.toString("latin1", 0, 1) === "E" && chunk.includes(NOT_AUTHORIZED))
      this.#open(!this.#isSecure).then(() => this.#socket.write(Buffer.concat(opening)), this.#fail);
    else if (!this.push(chunk)) this.#socket.pause();
  };
}
