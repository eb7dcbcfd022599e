import { readFile } from "node:fs/promises";
import path from "node:path";
import type { Knex } from "knex";
import { isNamedInRule, isPlainlyPrivate } from "../../adapters/http/address-guard.ts";
import { migrate } from "../../adapters/state/service-database.ts";
import type { ServedTask } from "../../engine/contracts/rule-version.ts";
import type { RunStore } from "../../engine/contracts/run-store.ts";
import { codeOf, ConflictError, FieldError, NotFoundError } from "../../engine/errors.ts";
import { KeyedQueue } from "../../engine/waiting.ts";
import { hostAndPort } from "../../rdf/host-and-port.ts";
import type { Settings } from "../settings/settings.ts";
import { audit } from "../users/audit.ts";
import { ForbiddenError } from "../users/errors.ts";
import type { Caller } from "../users/roles.ts";
import type { Libraries } from "./libraries.ts";
import { chooseProvider, configuredProviders } from "./providers.ts";
import { type Discovery, type DiscoveryRule, type PROVIDERS, writeRule } from "./rule.ts";

const TEMPORARY_MS = 7 * 86_400_000;

export interface DiscoveryRequest extends Pick<Discovery, "keywords" | "from" | "count" | "allow" | "name"> {
  library?: string;
  provider?: (typeof PROVIDERS)[number];
  providerUrl?: string;
  temporary: boolean;
}

export interface DiscoveryEntry {
  task: string;
  keywords: string[];
  by: string;
  startedAt: string;
  /** When a temporary one is discarded. */
  expiresAt: string | null;
  records: number;
}

interface DiscoveryRow {
  task: string;
  /** As it was written. One that has been edited since is somebody's work, and is never discarded. */
  rule: string;
  keywords: string;
  user_name: string;
  started_at: number;
  expires_at: number | null;
}

export interface DiscoveryDependencies {
  db: Knex;
  store: RunStore;
  settings: Settings;
  libraries: Libraries;
  rulesFolder: string;
  /** The server's index, as a rule names it. */
  ownIndex: string;
  tasks: {
    list(): ServedTask[];
    save(file: string, text: string): Promise<void>;
    start(id: string, options: { by: string }): Promise<void>;
  };
  /** Removes a task's rule file and all that it has collected. Throws a ConflictError while it runs. */
  discard: (task: ServedTask) => Promise<void>;
}

/** The discoveries that people start on a server. Each is an ordinary task, whose rule lies in the served folder. */
export class Discoveries {
  readonly #queue = new KeyedQueue();

  private constructor(private readonly dependencies: DiscoveryDependencies) {}

  static async open(dependencies: DiscoveryDependencies): Promise<Discoveries> {
    await migrate(dependencies.db, "discoveries", [
      ({ schema }) =>
        schema.createTable("discoveries", (table) => {
          table.text("task").primary();
          for (const name of ["rule", "keywords", "user_name"]) table.text(name).notNullable();
          table.double("started_at").notNullable();
          table.double("expires_at");
        }),
    ]);
    return new Discoveries(dependencies);
  }

  /** The default first. */
  async providers(): Promise<(typeof PROVIDERS)[number][]> {
    return [...configuredProviders(await this.#environment()), "index"];
  }

  async start(request: DiscoveryRequest, caller: Caller): Promise<{ task: string; file: string; rule: string }> {
    const { db, tasks } = this.dependencies;
    const discovery = await this.#discoveryOf(request, caller);
    const leave = await this.#queue.enter("");
    try {
      const { task, text } = await this.#place(discovery);
      const before = await this.#rows().where({ task }).first();
      const isKept = (await this.#ruleOf(task)) !== undefined && !before?.expires_at;
      const row: DiscoveryRow = {
        task,
        rule: text,
        keywords: JSON.stringify([...discovery.keywords, ...(request.library ? [request.library] : [])]),
        user_name: caller.name,
        started_at: Date.now(),
        expires_at: request.temporary && !isKept ? Date.now() + TEMPORARY_MS : null,
      };
      await tasks.save(`${task}.xml`, text);
      await this.#rows().insert(row).onConflict("task").merge();
      await audit(db, { by: caller.name, action: "discovery.save", subject: task });
      await tasks.start(task, { by: caller.name });
      return { task, file: `${task}.xml`, rule: caller.role === "admin" ? text : "" };
    } finally {
      leave();
    }
  }

  /** Those whose tasks are still there, the newest first. */
  async list(): Promise<DiscoveryEntry[]> {
    const entries: DiscoveryEntry[] = [];
    for (const row of await this.#rows().orderBy("started_at", "desc")) {
      const served = this.#taskOf(row.task);
      if (!served) continue;
      entries.push({
        task: row.task,
        keywords: JSON.parse(row.keywords) as string[],
        by: row.user_name,
        startedAt: new Date(row.started_at).toISOString(),
        expiresAt: (await this.#isTemporary(row)) ? new Date(row.expires_at ?? 0).toISOString() : null,
        records: await this.dependencies.store.countPublished(
          row.task,
          (await this.dependencies.store.runs({ task: row.task, limit: 1 }))[0]?.layout.output ?? "",
        ),
      });
    }
    return entries;
  }

  async keep(task: string, by: string): Promise<void> {
    if (!this.#taskOf(task) || (await this.#rows().where({ task }).update({ expires_at: null })) === 0)
      throw noSuchDiscovery(task);
    await audit(this.dependencies.db, { by, action: "discovery.keep", subject: task });
  }

  async discard(task: string, by: string): Promise<void> {
    const { db, discard } = this.dependencies;
    const leave = await this.#queue.enter("");
    try {
      const [row, served] = [await this.#rows().where({ task }).first(), this.#taskOf(task)];
      if (!row || !served) throw noSuchDiscovery(task);
      if (!(await this.#isTemporary(row)))
        throw new ConflictError("kept", `task "${task}" has been kept or edited; an admin can delete its rule file`);
      await discard(served);
      await this.#rows().where({ task }).delete();
      await audit(db, { by, action: "discovery.discard", subject: task });
    } finally {
      leave();
    }
  }

  /** One that is running now is left for the next time. */
  async discardExpired(by: string): Promise<void> {
    for (const { task } of await this.#rows().where("expires_at", "<", Date.now()))
      await this.discard(task, by).catch((error: unknown) => {
        if (!(error instanceof ConflictError || error instanceof NotFoundError)) throw error;
      });
  }

  /** A rule may reach any host that it names, so only an admin, who may write rules anyway, names one. */
  async #discoveryOf(request: DiscoveryRequest, { role }: Caller): Promise<Discovery> {
    const { settings, libraries, ownIndex } = this.dependencies;
    const { provider: name, providerUrl: url, library, keywords, from, count, allow } = request;
    const { discoveryHosts } = await settings.read();
    const isTrusted = role === "admin";
    if (!isTrusted && (url !== undefined || allow.length > 0))
      throw new ForbiddenError(
        "forbidden",
        "only an admin may name a search engine's address or a private host; an admin can put them in the settings searxngUrl and discoveryHosts",
      );
    const closed = from
      .map((address) => new URL(address))
      .find((address) => isPlainlyPrivate(address) && !isNamedInRule(address, discoveryHosts));
    if (!isTrusted && closed)
      throw new FieldError(
        "private-address",
        `${hostAndPort(closed)} is a loopback or private address; an admin can add it to the setting discoveryHosts`,
        "from",
      );
    return {
      keywords,
      from,
      count,
      name: request.name,
      temporary: request.temporary,
      guardsStart: !isTrusted,
      allow: [...new Set([...allow, ...discoveryHosts])],
      provider: from.length > 0 ? undefined : chooseProvider({ name, url }, await this.#environment(), ownIndex),
      library:
        library === undefined
          ? undefined
          : { name: library, keywords: await libraries.values({ kind: "keywords", name: library }) },
    };
  }

  async #environment(): Promise<NodeJS.ProcessEnv> {
    const { searxngUrl } = await this.dependencies.settings.read();
    return { ...process.env, ...(searxngUrl && { SEARXNG_URL: searxngUrl }) };
  }

  async #place(discovery: Discovery): Promise<DiscoveryRule> {
    const first = writeRule(discovery);
    let rule = first;
    for (let number = 2; !(await this.#hasRoom(rule)); number++) {
      if (discovery.name !== undefined)
        throw new ConflictError(
          "exists",
          `there is already a task, a table or a file "${rule.task}"; choose another name`,
        );
      rule = writeRule({ ...discovery, name: `${first.task}-${number}` });
    }
    return rule;
  }

  /** Whether a rule can be saved without taking over a file, a task, a table or a deleted task's records. */
  async #hasRoom({ task, table: own, text }: DiscoveryRule): Promise<boolean> {
    const { tasks, store } = this.dependencies;
    const existing = await this.#ruleOf(task);
    if (existing !== undefined) return existing === text;
    const isInTheWay = ({ plan }: ServedTask): boolean =>
      plan.id === task || plan.blocks.some(({ table }) => table?.toLowerCase() === own.toLowerCase());
    return !tasks.list().some(isInTheWay) && (await store.runs({ task, limit: 1 })).length === 0;
  }

  async #isTemporary({ task, rule, expires_at }: DiscoveryRow): Promise<boolean> {
    return expires_at !== null && (await this.#ruleOf(task)) === rule;
  }

  #ruleOf(task: string): Promise<string | undefined> {
    return readFile(path.resolve(this.dependencies.rulesFolder, `${task}.xml`), "utf8").catch((error: unknown) => {
      if (codeOf(error) === "ENOENT") return undefined;
      throw error;
    });
  }

  #taskOf(id: string): ServedTask | undefined {
    return this.dependencies.tasks.list().find(({ plan }) => plan.id === id);
  }

  #rows(): Knex.QueryBuilder<DiscoveryRow, DiscoveryRow[]> {
    return this.dependencies.db<DiscoveryRow, DiscoveryRow[]>("discoveries");
  }
}

function noSuchDiscovery(task: string): NotFoundError {
  return new NotFoundError("unknown-discovery", `no discovery has the task "${task}"`);
}
