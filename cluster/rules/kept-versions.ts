import path from "node:path";
import type { Knex } from "knex";
import type { Edition, PluginCode, RuleSource, ServedTask } from "../../engine/contracts/rule-version.ts";
import { messageOf } from "../../engine/errors.ts";
import type { Cipher } from "../../engine/secrets/cipher.ts";

const RENEW_AFTER_MS = 3_600_000;
const KEPT_MS = 24 * RENEW_AFTER_MS;
const RETRY_AFTER_MS = 10_000;
const MOST_LOADED = 50;

export interface KeptVersionsOptions {
  folder: string;
  db: Knex;
  cipher: Cipher;
  compile: (name: string, source: RuleSource) => Promise<Edition>;
  warn: (message: string) => void;
  /** Called when a version that was asked for has been loaded, or could not be. */
  onLoaded: () => void;
}

/** Each version of a rule that a run may be on, so that any node can join that run whatever its folder holds by then. */
export class KeptVersions {
  /** By version, when this node last said that it is in use. */
  readonly #renewedAt = new Map<string, number>();
  readonly #loaded = new Map<string, { tasks?: ServedTask[]; retryAt: number }>();

  constructor(private readonly options: KeptVersionsOptions) {}

  async keep(editions: Edition[]): Promise<void> {
    const { db, cipher, folder } = this.options;
    const now = Date.now();
    for (const { bytes, code, tasks } of editions) {
      const { version, file: name } = tasks[0] ?? {};
      if (version === undefined || now - (this.#renewedAt.get(version) ?? 0) < RENEW_AFTER_MS) continue;
      const portable = withPaths(code, (file) => path.relative(folder, file).replaceAll(path.sep, "/"));
      const content = cipher.encrypt(JSON.stringify([name, Buffer.from(bytes).toString("base64"), portable]));
      await db("rule_versions")
        .insert({ key: cipher.id, version, content, seen_at: now })
        .onConflict(["key", "version"])
        .merge();
      this.#renewedAt.set(version, now);
    }
  }

  /** Does not wait, since a plug-in may be slow to load. Gives nothing for a version that is not to be had. */
  find(task: string, version: string): ServedTask | "loading" | undefined {
    if ((this.#loaded.get(version)?.retryAt ?? 0) <= Date.now()) void this.#load(version);
    const tasks = this.#loaded.get(version)?.tasks;
    return tasks ? tasks.find(({ plan }) => plan.id === task) : "loading";
  }

  async prune(): Promise<void> {
    const { db } = this.options;
    const inUse = db("run_requests").where({ status: "open" }).select("version");
    await db("rule_versions")
      .where("seen_at", "<", Date.now() - KEPT_MS)
      .whereNotIn("version", inUse)
      .delete();
  }

  async #load(version: string): Promise<void> {
    const { warn, onLoaded } = this.options;
    const [oldest] = this.#loaded.keys();
    if (oldest !== undefined && this.#loaded.size >= MOST_LOADED) this.#loaded.delete(oldest);
    this.#loaded.set(version, { retryAt: Infinity });
    try {
      this.#loaded.set(version, { tasks: await this.#compile(version), retryAt: Infinity });
    } catch (error) {
      warn(`cannot load the version of a rule that a run is on: ${messageOf(error)}`);
      this.#loaded.set(version, { tasks: [], retryAt: Date.now() + RETRY_AFTER_MS });
    }
    onLoaded();
  }

  async #compile(version: string): Promise<ServedTask[]> {
    const { db, cipher, folder, compile } = this.options;
    const row = await db("rule_versions")
      .where({ key: cipher.id, version })
      .first<{ content: string } | undefined>("content");
    const text = row && cipher.decrypt(row.content);
    if (!text) throw new Error("the cluster has no copy of it");
    const [name, bytes, code] = JSON.parse(text) as [string, string, PluginCode];
    const inFolder = (file: string): string => path.resolve(folder, file);
    const source = { file: inFolder(name), bytes: Buffer.from(bytes, "base64"), code: withPaths(code, inFolder) };
    const { tasks, diagnostics } = await compile(name, source);
    if (tasks[0]?.version === version) return tasks;
    throw new Error(`${name}: ${diagnostics[0]?.message ?? "a package that it uses is of another version here"}`);
  }
}

function withPaths({ entries, modules, fragments }: PluginCode, convert: (file: string) => string): PluginCode {
  const inValues = (files: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(files).map(([written, file]) => [written, convert(file)]));
  return {
    entries: inValues(entries),
    modules: Object.fromEntries(
      Object.entries(modules).map(([file, { bytes, imports }]) => [
        convert(file),
        { bytes, imports: inValues(imports) },
      ]),
    ),
    fragments: fragments?.map(convert),
  };
}
