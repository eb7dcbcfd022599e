import type { Logger } from "pino";
import { MISSING, readStamp } from "../../adapters/files/stamps.ts";
import { type Compile, type Edition, mistakeIn, type ServedTask } from "../../engine/contracts/rule-version.ts";
import { codeOf, messageOf, NotFoundError } from "../../engine/errors.ts";
import { KeyedQueue } from "../../engine/waiting.ts";
import { type Diagnostic, suggest } from "../../rdf/diagnostic.ts";
import { isUnedited, type LastGood } from "./last-good.ts";
import { clashesOf, editionOf, hasMistake, type RuleEntry } from "./rule-entry.ts";
import type { RuleFolder } from "./rule-folder.ts";
import { HEAD_BYTES, isMeantAsRule } from "./rule-text.ts";

/** A mistake may lie outside the files that are watched, as a missing data file does. */
const FIRST_RETRY_MS = 10_000;
const LONGEST_RETRY_MS = 600_000;

export interface RuleFile {
  name: string;
  /** The ids of the tasks that run from it. */
  tasks: string[];
  /** It has a mistake. Its tasks, if it has any, run in their last good version. */
  isBroken: boolean;
  diagnostics: Diagnostic[];
}

interface Watch {
  /** By path: the file itself, its fragments and its plug-ins. */
  stamps: Map<string, string>;
  retry?: { at: number; waitMs: number };
  /** Some editors remove a file in order to save it, so one look proves nothing. */
  wasMissed?: boolean;
}

export interface CatalogueOptions {
  folder: RuleFolder;
  lastGood: LastGood;
  compile: Compile;
  log: Logger;
  onChange(): void;
  /** Warnings about the version that runs, which do not follow from its text. */
  remarksOn(name: string, tasks: ServedTask[]): Diagnostic[];
}

/** The tasks of the rule folder, each in its last good version. */
export class Catalogue {
  readonly #entries = new Map<string, RuleEntry>();
  readonly #watches = new Map<string, Watch>();
  readonly #loading = new Map<string, Promise<void>>();
  readonly #lock = new KeyedQueue();
  /** By file: what was last logged of it. */
  readonly #reported = new Map<string, string>();
  #tasks = new Map<string, ServedTask>();

  constructor(private readonly options: CatalogueOptions) {}

  list(): ServedTask[] {
    return [...this.#tasks.values()];
  }

  find(id: string): ServedTask | undefined {
    return this.#tasks.get(id);
  }

  get(id: string): ServedTask {
    const task = this.find(id);
    if (task) return task;
    const hint = suggest(id, [...this.#tasks.keys()], "the tasks are");
    throw new NotFoundError("unknown-task", `there is no task "${id}"; ${hint}`);
  }

  files(): RuleFile[] {
    return [...this.#entries.keys()].sort().flatMap((name) => this.file(name) ?? []);
  }

  file(name: string): RuleFile | undefined {
    const entry = this.#entries.get(name);
    if (!entry) return undefined;
    const { current, good } = entry;
    const diagnostics = current === good ? current.diagnostics : this.#diagnosticsOf(name, current);
    const tasks = good?.tasks.map(({ plan }) => plan.id) ?? [];
    const remarks = this.options.remarksOn(name, good?.tasks ?? []);
    return { name, tasks, isBroken: hasMistake(diagnostics), diagnostics: [...diagnostics, ...remarks] };
  }

  /** The version of each file that runs. */
  editions(): Edition[] {
    return [...this.#entries.values()].flatMap(({ good }) => good ?? []);
  }

  /** Compiles what a file might hold, and changes nothing. */
  async check(name: string, bytes: Uint8Array): Promise<Omit<RuleFile, "name"> & { edition: Edition }> {
    const source = { file: this.options.folder.pathOf(name), bytes };
    const edition = editionOf(name, source, await this.options.compile(source));
    const diagnostics = this.#diagnosticsOf(name, edition);
    return { tasks: edition.tasks.map(({ plan }) => plan.id), isBroken: hasMistake(diagnostics), diagnostics, edition };
  }

  /** Looks for changes and starts to load them, so that a file which is slow to load holds up no other. */
  async scan(): Promise<void> {
    const names = new Set(await this.options.folder.names());
    for (const [name, watch] of this.#watches) {
      if (!names.has(name) && watch.wasMissed) this.#loadSoon(name);
      watch.wasMissed = !names.has(name);
    }
    for (const name of names) if (!this.#loading.has(name) && (await this.#isStale(name))) this.#loadSoon(name);
  }

  /** Resolves when the changes that have been found are loaded. */
  async loaded(): Promise<void> {
    await Promise.all(this.#loading.values());
  }

  get isLoading(): boolean {
    return this.#loading.size > 0;
  }

  /** Takes a file in as it is now, or forgets it if it is gone. */
  async load(name: string): Promise<void> {
    const leave = await this.#lock.enter(name);
    try {
      const file = this.options.folder.pathOf(name);
      const stamp = await readStamp(file);
      if (stamp === MISSING) await this.#forget(name);
      else await this.#read(name, stamp);
      await this.#settle(name);
    } finally {
      leave();
    }
  }

  #loadSoon(name: string): void {
    if (this.#loading.has(name)) return;
    const loading = this.load(name)
      .catch((error: unknown) => {
        if (codeOf(error) !== "stopping") this.options.log.error({ file: name, err: error }, "a rule was not loaded");
      })
      .finally(() => this.#loading.delete(name));
    this.#loading.set(name, loading);
  }

  async #isStale(name: string): Promise<boolean> {
    const watch = this.#watches.get(name);
    if (!watch || (watch.retry?.at ?? Infinity) <= Date.now()) return true;
    for (const [file, stamp] of watch.stamps) if ((await readStamp(file)) !== stamp) return true;
    return false;
  }

  async #forget(name: string): Promise<void> {
    const { folder, lastGood, log } = this.options;
    this.#watches.delete(name);
    this.#reported.delete(name);
    if (this.#entries.delete(name)) log.info({ file: name }, "a rule file was removed");
    await lastGood.forget(folder.pathOf(name));
  }

  async #read(name: string, stamp: string): Promise<void> {
    const { folder, lastGood, compile } = this.options;
    const file = folder.pathOf(name);
    const copy = this.#entries.has(name) ? undefined : await lastGood.read(file);
    // It was edited while no server ran. The copy goes first, since the edit may hang.
    if (copy && !(await isUnedited(copy))) {
      await this.#reinstate(name, editionOf(name, copy, await compile(copy)));
      await this.#settle(name);
    }
    const known = this.#entries.get(name);
    const stamps = new Map([[file, stamp]]);
    const current = await this.#compile(name, stamps, Boolean(known ?? copy));
    const waitMs = Math.min(LONGEST_RETRY_MS, 2 * (this.#watches.get(name)?.retry?.waitMs ?? FIRST_RETRY_MS / 2));
    const retry = current && hasMistake(current.diagnostics) ? { at: Date.now() + waitMs, waitMs } : undefined;
    this.#watches.set(name, { stamps, retry });
    if (!current) return;
    if (copy && !known) await this.#reinstate(name, current);
    this.#entries.set(name, { name, current, good: this.#entries.get(name)?.good });
  }

  /** The file had its ids before this server started, so it takes them back from a newcomer that was loaded sooner. */
  async #reinstate(name: string, edition: Edition): Promise<void> {
    if (hasMistake(edition.diagnostics)) return;
    const entry = { name, current: edition, good: edition };
    const usurpers = [...this.#entries.values()].filter(
      (other) => other.good && clashesOf(other.name, other.good, [entry]).length > 0,
    );
    this.#entries.set(name, entry);
    for (const other of usurpers) other.good = undefined;
    for (const other of usurpers) await this.options.lastGood.forget(other.current.file);
  }

  /** Gives nothing for XML that is no rule. */
  async #compile(name: string, stamps: Watch["stamps"], wasRule: boolean): Promise<Edition | undefined> {
    const { folder, compile } = this.options;
    const source = { file: folder.pathOf(name), bytes: Buffer.alloc(0) as Uint8Array };
    try {
      if (!wasRule && !isMeantAsRule(name, await folder.read(name, HEAD_BYTES))) return undefined;
      source.bytes = await folder.read(name);
    } catch (error) {
      const mistake = mistakeIn(name, "rule-file", `it cannot be read: ${messageOf(error)}`, "check its permissions");
      return { ...source, code: { entries: {}, modules: {} }, tasks: [], diagnostics: [mistake] };
    }
    const compilation = await compile(source);
    for (const [file, stamp] of Object.entries(compilation.dependencies)) stamps.set(file, stamp);
    return editionOf(name, source, compilation);
  }

  #diagnosticsOf(name: string, edition: Edition): Diagnostic[] {
    return [...clashesOf(name, edition, this.#entries.values()), ...edition.diagnostics];
  }

  /** One file's change may free an id that another waits for, so every waiting edition is looked at. */
  async #settle(changed: string): Promise<void> {
    const { lastGood } = this.options;
    const accepted: Edition[] = [];
    for (const entry of this.#entries.values()) {
      if (entry.current === entry.good || hasMistake(this.#diagnosticsOf(entry.name, entry.current))) continue;
      entry.good = entry.current;
      accepted.push(entry.good);
    }
    // An id that has moved belongs to the file that has it now, not to another's last good version.
    const entries = [...this.#entries.values()].sort((a, b) => +(a.good === a.current) - +(b.good === b.current));
    const tasks = entries.flatMap(({ good }) => good?.tasks ?? []).sort((a, b) => a.plan.id.localeCompare(b.plan.id));
    this.#tasks = new Map(tasks.map((task) => [task.plan.id, task]));
    this.options.onChange();
    for (const entry of entries)
      if (entry.name === changed || entry.good !== entry.current || accepted.includes(entry.good)) this.#report(entry);
    for (const edition of accepted) await lastGood.write(edition);
  }

  #report({ name, good }: RuleEntry): void {
    const { log } = this.options;
    const { tasks = [], diagnostics = [], isBroken } = this.file(name) ?? {};
    const remarks = diagnostics.map(
      ({ file, line, column, code, message, hint }) => `${file}:${line}:${column} ${code}: ${message}; ${hint}`,
    );
    const news = JSON.stringify([remarks, good?.tasks[0]?.version]);
    if (this.#reported.get(name) === news) return;
    this.#reported.set(name, news);
    const outcome = tasks.length > 0 ? "its last good version goes on" : "it does not run";
    if (isBroken) log.error({ file: name, mistakes: remarks }, `a rule file has a mistake, and ${outcome}`);
    else log.info({ file: name, tasks, ...(remarks.length > 0 && { warnings: remarks }) }, "a rule file is loaded");
  }
}
