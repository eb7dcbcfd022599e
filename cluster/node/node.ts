import { randomBytes } from "node:crypto";
import { availableParallelism, hostname, loadavg } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { Knex } from "knex";
import type { Logger } from "pino";
import * as z from "zod";
import { reasonOf } from "../../adapters/database/failures.ts";
import { messageOf, SluiceError, UnavailableError } from "../../engine/errors.ts";
import type { Leadership, OtherNode } from "../leadership.ts";
import { type Member, memberSchema, type Message, messageSchema } from "../protocol/messages.ts";
import { LEASE_MS } from "../protocol/state.ts";
import { isAddress } from "../sockets/address.ts";
import { Links } from "../sockets/links.ts";
import { Listener } from "../sockets/listener.ts";
import type { Security } from "../sockets/security.ts";
import { Driver } from "./driver.ts";
import { fenced, Lease, notLeader } from "./lease.ts";
import { Logbook } from "./logbook.ts";
import { checkPeerVersion, peerMessage } from "./peer-messages.ts";
import { type Orders, type Report, REPORT_MS, Roster } from "./roster.ts";
import { migrateCluster } from "./tables.ts";

export interface NodeOptions {
  url: string;
  db: Knex;
  log: Pick<Logger, "info" | "warn">;
  priority: number;
  /** Without it the node meets the others only in the database, and leads only while none of them listens. */
  sockets?: { listen: string; advertise?: string; join: string[]; security: Security };
  /** An admin has removed the node, which should now stop. */
  onRemoved(): void;
}

type Answerer = (request: Record<string, unknown>) => Promise<unknown>;

const envelopeSchema = z.object({ cluster: z.string(), from: memberSchema, message: messageSchema });
const ELECTION_MS = 3 * LEASE_MS;

/** This process's part in a cluster. */
export class ClusterNode implements Leadership {
  readonly #roster: Roster;
  readonly #logbook: Logbook;
  readonly #listeners: (() => void)[] = [];
  readonly #reporters: (() => Partial<Report>)[] = [];
  readonly #answerers = new Map<unknown, Answerer>();
  #id = `${hostname().toLowerCase()}#${randomBytes(3).toString("hex")}`;
  #cluster = "";
  #onRequest: Answerer = () => Promise.reject(new UnavailableError("starting", "this node is starting; try again"));
  #driver: Driver | undefined;
  #links: Links | undefined;
  #listener: Listener | undefined;
  #reports: NodeJS.Timeout | undefined;
  #reporting: Promise<void> | undefined;
  #told = { isLeader: false, isDraining: false };

  private constructor(private readonly options: NodeOptions) {
    this.#roster = new Roster(options.db);
    this.#logbook = new Logbook(options.log);
  }

  static async open(options: NodeOptions): Promise<ClusterNode> {
    const node = new ClusterNode(options);
    await node.#start().catch(async (error: unknown) => {
      await node.#listener?.close();
      throw error;
    });
    return node;
  }

  get id(): string {
    return this.#id;
  }

  get isLeader(): boolean {
    return this.#driver?.isLeader ?? false;
  }

  get isDraining(): boolean {
    return this.#driver?.node.self.isDraining ?? false;
  }

  get leader(): string | undefined {
    return this.#driver?.leader;
  }

  get epoch(): number {
    return this.#driver?.node.term.epoch ?? 0;
  }

  /** As the leader last announced them, with this node first. */
  get members(): Member[] {
    return this.#driver ? [this.#driver.node.self, ...this.#driver.node.others] : [];
  }

  transaction<Result>(action: (db: Knex.Transaction) => Promise<Result>): Promise<Result> {
    return this.isLeader ? fenced(this.options.db, this.epoch, action) : Promise.reject(notLeader());
  }

  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  otherNodes(): Promise<OtherNode[]> {
    return this.#roster.others(this.#id);
  }

  /** Answers the requests of one type on the socket. */
  answer(type: "file", answer: Answerer): void {
    this.#answerers.set(type, answer);
  }

  /** Answers all other requests on the socket that are not the election's. */
  onRequest(answer: Answerer): void {
    this.#onRequest = answer;
  }

  /** Logs a trouble, and then no more than once a minute. */
  warn(message: string): void {
    this.#logbook.warn(message);
  }

  /** Adds to what the node says of itself. */
  report(reporter: () => Partial<Report>): void {
    this.#reporters.push(reporter);
  }

  /** Asks another node. One that turns out to be dead is reported to the leader. */
  ask(id: string, request: object, timeoutMs: number): Promise<unknown> {
    if (this.#links) return this.#links.request(id, request, timeoutMs);
    return Promise.reject(new UnavailableError("unreachable", "this node has no --listen address"));
  }

  /** Has the leader step down, and waits for the winner, which may be the same node. */
  async callElection(): Promise<void> {
    const { epoch } = this;
    this.#driver?.dispatch({ type: "call-election" });
    if (await this.#driver?.until(() => this.epoch > epoch && this.leader !== undefined, ELECTION_MS)) return;
    throw new UnavailableError("no-election", "this node saw no new leader in time; call the election on the leader");
  }

  async close(): Promise<void> {
    clearInterval(this.#reports);
    await this.#driver?.leave(LEASE_MS);
    this.#links?.close();
    await this.#listener?.close();
    // If the database is away, the row runs out by itself.
    const signedOff = Promise.resolve(this.#reporting).then(() => this.#roster.signOff(this.#id));
    await Promise.race([signedOff.catch(() => undefined), sleep(LEASE_MS, undefined, { ref: false })]);
  }

  async #start(): Promise<void> {
    const { db, url, sockets } = this.options;
    await migrateCluster(db);
    this.#cluster = await this.#roster.cluster();
    if (sockets) {
      this.#listener = new Listener(sockets.security, {
        answer: (request) => this.#answer(request),
        onRefusal: (host, reason) => this.#logbook.warn(`closed a connection from ${host}: ${reason.message}`),
      });
      const address = await this.#listener.listen(sockets.listen);
      this.#id = sockets.advertise ?? address;
      this.#links = new Links(sockets.security, (id, reason) => {
        const hasLeft = this.leader !== undefined && !this.members.some((member) => member.id === id);
        if (!hasLeft) this.#logbook.warn(`cannot reach the node ${id}: ${messageOf(reason)}`);
        this.#driver?.dispatch({ type: "unreachable", id });
      });
    }
    const orders = await this.#register();
    const self = { id: this.#id, priority: orders.priority, isDraining: orders.isDraining };
    const driver = new Driver(self, sockets?.join ?? [], new Lease(url, this.#id), (...sent) => this.#send(...sent));
    this.#driver = driver.on("step", () => this.#onStep(driver));
    driver.on("trouble", (error) => this.#logbook.warn(`cannot reach the lease in the database: ${messageOf(error)}`));
    this.#obey(driver, orders);
    this.#reports = setInterval(() => {
      this.#reporting ??= this.#checkIn(driver).finally(() => (this.#reporting = undefined));
    }, REPORT_MS);
  }

  #send(to: string, from: Member, message: Message): void {
    // The lease may name a node that does not listen.
    if (!isAddress(to)) return;
    this.#links?.tell(to, peerMessage("election", { cluster: this.#cluster, from, message }), (error) =>
      this.#logbook.warn(`the node ${to} refuses this one: ${error.message}`),
    );
  }

  async #answer(request: Record<string, unknown>): Promise<unknown> {
    if (request.type !== "election") return (this.#answerers.get(request.type) ?? this.#onRequest)(request);
    checkPeerVersion(request);
    const { data } = envelopeSchema.safeParse(request);
    if (!data) throw new SluiceError("bad-request", "the election has no such message");
    if (data.cluster !== this.#cluster)
      throw new SluiceError("other-cluster", "the two use different databases; give all nodes the same --state");
    return this.#driver?.dispatch({ type: "message", from: data.from, message: data.message });
  }

  #onStep(driver: Driver): void {
    this.#logbook.note(driver.node);
    const { isLeader, isDraining } = this;
    if (isLeader === this.#told.isLeader && isDraining === this.#told.isDraining) return;
    this.#told = { isLeader, isDraining };
    // Apart from this step, which a listener that throws must not cut short.
    for (const listener of this.#listeners) void Promise.resolve().then(listener);
  }

  #ownReport(): Report {
    const cpu = Math.round((100 * (loadavg()[0] ?? 0)) / availableParallelism()) / 100;
    const bare: Report = { versions: {}, running: [], cpu, documents: 0 };
    return this.#reporters.reduce((report, reporter) => ({ ...report, ...reporter() }), bare);
  }

  #register(): Promise<Orders> {
    const { sockets, priority } = this.options;
    return this.#roster.register({ id: this.#id, listens: sockets !== undefined, priority }, this.#ownReport());
  }

  async #checkIn(driver: Driver): Promise<void> {
    try {
      this.#obey(driver, (await this.#roster.report(this.#id, this.#ownReport())) ?? (await this.#register()));
    } catch (error) {
      this.#logbook.warn(`cannot report to the database: ${reasonOf(error)}`);
    }
  }

  #obey(driver: Driver, { priority, isDraining, isRemoved, hasListeners }: Orders): void {
    if (isRemoved) {
      clearInterval(this.#reports);
      return this.options.onRemoved();
    }
    const { self, mayLead: might } = driver.node;
    const mayLead = this.options.sockets !== undefined || !hasListeners;
    if (priority !== self.priority || isDraining !== self.isDraining || mayLead !== might)
      driver.dispatch({ type: "configure", priority, isDraining, mayLead });
  }
}
