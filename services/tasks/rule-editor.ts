import { existsSync } from "node:fs";
import type { RuleSharing } from "../../engine/contracts/rule-version.ts";
import { ConflictError, NotFoundError } from "../../engine/errors.ts";
import { KeyedQueue } from "../../engine/waiting.ts";
import { digestOfText } from "../../engine/values.ts";
import { RuleError } from "../../rdf/diagnostic.ts";
import type { Catalogue, RuleFile } from "./catalogue.ts";
import type { RuleFolder } from "./rule-folder.ts";
import { decodeRule, encodeRule } from "./rule-text.ts";

export interface RuleDocument extends RuleFile {
  text: string;
  /** Changes with the file's bytes. A save names the one that it started from. */
  revision: string;
}

/** What a change expects to find: a revision, no file at all, or anything. */
export type Expected = { revision: string } | "nothing" | "anything";

const UNSHARED: RuleSharing = { sync: () => Promise.resolve(), change: (_, action) => action() };

/** Reads and changes rule files for people who may be doing so at the same time, here or in a text editor. */
export class RuleEditor {
  readonly #lock = new KeyedQueue();

  constructor(
    private readonly folder: RuleFolder,
    private readonly catalogue: Catalogue,
    private readonly sharing = UNSHARED,
  ) {}

  async read(name: string): Promise<RuleDocument> {
    await this.folder.checkName(name);
    await this.sharing.sync();
    const bytes = await this.#bytesOf(name);
    if (bytes && !this.catalogue.file(name)) await this.catalogue.load(name);
    const file = this.catalogue.file(name);
    if (!bytes || !file) throw new NotFoundError("unknown-rule", `there is no rule file ${name}`);
    return { ...file, text: decodeRule(bytes), revision: revisionOf(bytes) };
  }

  async check(name: string, text: string): Promise<Omit<RuleFile, "name">> {
    await this.folder.checkName(name);
    const { tasks, isBroken, diagnostics } = await this.catalogue.check(name, encodeRule(text));
    return { tasks, isBroken, diagnostics };
  }

  /** Throws a RuleError, and writes nothing, if the text has a mistake. */
  async save(name: string, text: string, expected: Expected): Promise<RuleDocument> {
    await this.folder.checkName(name);
    return this.#inTurn(name, async () => {
      await this.sharing.sync();
      const bytes = encodeRule(text, await this.#expect(name, expected));
      const { isBroken, diagnostics, edition } = await this.catalogue.check(name, bytes);
      if (isBroken) throw new RuleError(diagnostics);
      await this.sharing.change({ source: edition }, async () => {
        // Checking takes time, in which a text editor or another node may have saved.
        await this.#expect(name, expected);
        await this.folder.write(name, bytes);
      });
      await this.catalogue.load(name);
      return this.read(name);
    });
  }

  async remove(name: string, expected: Expected): Promise<void> {
    await this.read(name);
    await this.#inTurn(name, async () => {
      await this.sharing.change({ removed: name }, async () => {
        await this.#expect(name, expected);
        await this.folder.remove(name);
      });
      await this.catalogue.load(name);
    });
  }

  async #expect(name: string, expected: Expected): Promise<Buffer | undefined> {
    const bytes = await this.#bytesOf(name);
    if (bytes && expected === "nothing")
      throw new ConflictError("rule-exists", `there is already a file ${name}; choose another name`);
    if (typeof expected === "object" && (!bytes || revisionOf(bytes) !== expected.revision))
      throw new ConflictError(
        "rule-changed",
        bytes
          ? `${name} has been changed since you read it; read it again, and make your change to that text`
          : `${name} has been deleted since you read it; create it again`,
      );
    return bytes;
  }

  async #bytesOf(name: string): Promise<Buffer | undefined> {
    return existsSync(this.folder.pathOf(name)) ? this.folder.read(name) : undefined;
  }

  async #inTurn<Result>(name: string, action: () => Promise<Result>): Promise<Result> {
    const leave = await this.#lock.enter(name);
    return action().finally(leave);
  }
}

function revisionOf(bytes: Buffer): string {
  return digestOfText(bytes.toString("latin1"));
}
