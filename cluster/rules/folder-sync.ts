import { createHash } from "node:crypto";
import { access, constants, copyFile, readFile, rm } from "node:fs/promises";
import path from "node:path";
import type { Knex } from "knex";
import * as z from "zod";
import { MISSING, readStamp } from "../../adapters/files/stamps.ts";
import { writeWhole } from "../../adapters/files/write-whole.ts";
import type { RuleSharing, RuleSource } from "../../engine/contracts/rule-version.ts";
import { codeOf, messageOf } from "../../engine/errors.ts";
import { KeyedQueue } from "../../engine/waiting.ts";
import type { Cipher } from "../../engine/secrets/cipher.ts";
import { type Move, reconcile, type Shared } from "./reconcile.ts";

/** It lies in the folder, so that nodes which mount one folder share it, and a copy of the folder takes it along. */
const BASE_FILE = ".sluice-cluster.json";
const FORMAT = 1;
const FOLDER_LOCK = 0x736c7266;

const baseSchema = z.object({
  format: z.literal(FORMAT),
  key: z.string(),
  files: z.record(z.string(), z.object({ digest: z.string(), revision: z.number(), isDeleted: z.boolean() })),
});

type Files = Map<string, Shared>;
type Source = Required<RuleSource>;

export interface FolderSyncOptions {
  folder: string;
  db: Knex;
  cipher: Cipher;
  /** The rules that have no mistake, with their fragments and plug-ins. */
  good(): Source[];
  warn: (message: string) => void;
}

const digestOf = (bytes: Uint8Array): string => createHash("sha256").update(bytes).digest("hex");

/**
 * Keeps a node's rule folder and the cluster's copy in the database alike. That copy is encrypted with the cluster's
 * secret: a rule may hold a password, and whoever can only write to the database must not be able to hand out code.
 */
export class FolderSync implements RuleSharing {
  readonly #lock = new KeyedQueue();
  readonly #digests = new Map<string, { stamp: string; digest: string }>();
  readonly #filesOf = new WeakMap<Source, [name: string, digest: string][]>();
  /** Some editors remove a file in order to save it, so one look proves nothing. */
  #missed = new Set<string>();

  constructor(private readonly options: FolderSyncOptions) {}

  async sync(): Promise<void> {
    const leave = await this.#lock.enter("");
    try {
      if (!(await this.#isWritable())) return;
      const { moves, missing } = await this.#survey(this.options.db, {});
      if (moves.size > 0) await this.#locked((transaction) => this.#carryOut(transaction, {}));
      this.#missed = missing;
    } finally {
      leave();
    }
  }

  async change(what: { source?: Source; removed?: string }, action: () => Promise<void>): Promise<void> {
    const leave = await this.#lock.enter("");
    await this.#locked(async (transaction) => {
      await this.#carryOut(transaction, {});
      await action();
      await this.#carryOut(transaction, what);
    }).finally(leave);
  }

  async #isWritable(): Promise<boolean> {
    const { folder } = this.options;
    return access(folder, constants.W_OK).then(
      () => true,
      () => (
        this.options.warn(`the rule folder ${folder} is read-only, so it is not kept like the other nodes'`),
        false
      ),
    );
  }

  #locked(action: (transaction: Knex) => Promise<void>): Promise<void> {
    return this.options.db.transaction(async (transaction) => {
      await transaction.raw("select pg_advisory_xact_lock(?)", [FOLDER_LOCK]);
      await action(transaction);
    });
  }

  async #survey(
    db: Knex,
    { source, removed }: { source?: Source; removed?: string },
  ): Promise<{ base: Files; shared: Files; moves: Map<string, { move: Move; local?: string }>; missing: Set<string> }> {
    const rows = await this.#table(db).select<({ name: string } & Shared)[]>(
      "name",
      "digest",
      "revision",
      "is_deleted as isDeleted",
    );
    const shared: Files = new Map(rows.map(({ name, ...file }) => [name, file]));
    const base = await this.#readBase();
    const sound = [...this.options.good(), ...(source ? [source] : [])].flatMap((each) => this.#filesIn(each));
    const isSound = new Set(sound.map((pair) => pair.join("\0")));
    const [moves, missing] = [new Map<string, { move: Move; local?: string }>(), new Set<string>()];
    for (const name of new Set([...shared.keys(), ...sound.map(([each]) => each)])) {
      if (!this.#isInside(name)) continue;
      const local = await this.#digestAt(name);
      if (local === undefined) missing.add(name);
      const isSettled =
        local === undefined ? name === removed || this.#missed.has(name) : isSound.has(`${name}\0${local}`);
      const move = reconcile({ local, base: base.get(name), shared: shared.get(name), isSettled });
      if (move !== "none") moves.set(name, { move, local });
    }
    return { base, shared, moves, missing };
  }

  async #carryOut(db: Knex, what: { source?: Source; removed?: string }): Promise<void> {
    const { base, shared, moves } = await this.#survey(db, what);
    // A rule comes after the files that it needs.
    for (const [name, { move, local }] of [...moves].sort(([a], [b]) => +/\.xml$/i.test(a) - +/\.xml$/i.test(b))) {
      const before = shared.get(name);
      const revision = Math.max(before?.revision ?? 0, base.get(name)?.revision ?? 0) + 1;
      const pushed = { digest: local ?? before?.digest ?? "", revision, isDeleted: local === undefined };
      const agreed = move === "push" ? pushed : (before as Shared);
      const isDone =
        move === "agree" ||
        (await (move === "push" ? this.#push(db, name, pushed) : this.#pull(db, name, agreed, move)));
      if (isDone) base.set(name, agreed);
    }
    if (moves.size === 0) return;
    const content = { format: FORMAT, key: this.options.cipher.id, files: Object.fromEntries(base) };
    await writeWhole(this.#pathOf(BASE_FILE), JSON.stringify(content));
  }

  async #push(db: Knex, name: string, { digest, revision, isDeleted }: Shared): Promise<boolean> {
    const { cipher } = this.options;
    const bytes = isDeleted ? Buffer.alloc(0) : await readFile(this.#pathOf(name)).catch(() => undefined);
    // It has been edited again meanwhile.
    if (!bytes || (!isDeleted && digestOf(bytes) !== digest)) return false;
    const content = cipher.encrypt(JSON.stringify([name, revision, isDeleted, bytes.toString("base64")]));
    await db("rule_files")
      .insert({ key: cipher.id, name, digest, revision, is_deleted: isDeleted, content })
      .onConflict(["key", "name"])
      .merge();
    return true;
  }

  async #pull(db: Knex, name: string, { revision, isDeleted }: Shared, move: Move): Promise<boolean> {
    const { cipher, warn } = this.options;
    const { content } = await this.#table(db).where({ name }).first<{ content: string }>("content");
    const sealed = JSON.parse(cipher.decrypt(content) ?? "[]") as [string?, number?, boolean?, string?];
    if (sealed[0] !== name || sealed[1] !== revision || sealed[2] !== isDeleted) {
      warn(`the cluster's copy of ${name} is damaged, and is not used; save the file again`);
      return false;
    }
    const file = this.#pathOf(name);
    try {
      if (move === "yield") {
        const aside = `${file}.conflict-${Date.now()}`;
        await copyFile(file, aside);
        warn(`${name} differed from the cluster's newer version, which replaces it; this node's is kept as ${aside}`);
      }
      await (isDeleted ? rm(file, { force: true }) : writeWhole(file, Buffer.from(sealed[3] ?? "", "base64")));
      return true;
    } catch (error) {
      warn(`cannot take the cluster's version of ${name}: ${messageOf(error)}`);
      return false;
    }
  }

  /** A node with another secret has files of its own there, and can neither read nor spoil these. */
  #table(db: Knex): Knex.QueryBuilder {
    return db("rule_files").where({ key: this.options.cipher.id });
  }

  async #readBase(): Promise<Files> {
    try {
      const { key, files } = baseSchema.parse(JSON.parse(await readFile(this.#pathOf(BASE_FILE), "utf8")));
      return new Map(key === this.options.cipher.id ? Object.entries(files) : []);
    } catch (error) {
      // Without it the cluster's version wins, and nothing is lost. A disk that fails for a moment must not cause that.
      if (codeOf(error) && codeOf(error) !== "ENOENT") throw error;
      return new Map();
    }
  }

  #filesIn(source: Source): [name: string, digest: string][] {
    const known = this.#filesOf.get(source);
    if (known) return known;
    const modules = Object.entries(source.code.modules).map(
      ([file, { bytes }]) => [file, Buffer.from(bytes, "base64")] as const,
    );
    const files = [[source.file, source.bytes] as const, ...modules].map(([file, bytes]): [string, string] => [
      path.relative(this.options.folder, file).replaceAll(path.sep, "/"),
      digestOf(bytes),
    ]);
    this.#filesOf.set(source, files);
    return files;
  }

  async #digestAt(name: string): Promise<string | undefined> {
    const file = this.#pathOf(name);
    const stamp = await readStamp(file);
    if (stamp === MISSING) return undefined;
    const known = this.#digests.get(name);
    if (known?.stamp === stamp) return known.digest;
    // One that cannot be read is neither gone nor like any other.
    const digest = await readFile(file).then(digestOf, () => "unreadable");
    this.#digests.set(name, { stamp, digest });
    return digest;
  }

  #isInside(name: string): boolean {
    return !path.isAbsolute(name) && !name.split(/[\\/]/).includes("..");
  }

  #pathOf(name: string): string {
    return path.join(this.options.folder, name);
  }
}
