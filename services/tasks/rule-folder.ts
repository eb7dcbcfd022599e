import { existsSync } from "node:fs";
import { open, realpath, rm, stat } from "node:fs/promises";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { escapePath, glob } from "tinyglobby";
import { writeWhole } from "../../adapters/files/write-whole.ts";
import { diskError, UsageError } from "../../engine/errors.ts";
import { MAX_RULE_BYTES } from "../../rdf/source.ts";

/** The name of a downloaded file. A site must not be able to hand the server a rule. */
const DOWNLOADED = /(^|\/)([\da-f]{2})\/\2[\da-f]{30}\.xml$/;
const LONGEST_NAME_BYTES = 255;

/** The files of the served folder, by their names within it, such as `news/RDF.xml`. */
export class RuleFolder {
  readonly path: string;
  readonly #stateName: string;

  constructor(folder: string, stateFolder: string) {
    this.path = path.resolve(folder);
    this.#stateName = path.relative(this.path, stateFolder).replaceAll(path.sep, "/");
  }

  /** The XML files that may be rules. */
  async names(): Promise<string[]> {
    const ignore = ["**/node_modules/**", ...(/^[^.]/.test(this.#stateName) ? [escapePath(this.#stateName)] : [])];
    const names = await glob("**/*.xml", { cwd: this.path, caseSensitiveMatch: false, ignore });
    return names.filter((name) => !DOWNLOADED.test(name)).sort();
  }

  pathOf(name: string): string {
    return path.join(this.path, name);
  }

  /** One byte past the limit is enough for the compiler to refuse a file. */
  async read(name: string, mostBytes = MAX_RULE_BYTES + 1): Promise<Buffer> {
    const handle = await open(this.pathOf(name));
    return buffer(handle.createReadStream({ end: mostBytes - 1 }));
  }

  /** Refuses a name from outside unless it is that of a rule file in the folder, with no link that leads out of it. */
  async checkName(name: string): Promise<void> {
    const refuse = (reason: string): never => {
      throw new UsageError("rule-name", `"${name}" ${reason}; write a name such as news.xml or news/RDF.xml`);
    };
    const parts = name.split("/");
    if (parts.some((part) => /^$|^\.|[\\:\p{Cc}]/u.test(part) || Buffer.byteLength(part) > LONGEST_NAME_BYTES))
      refuse("is no plain name within the rule folder");
    if (!/\.xml$/i.test(name)) refuse("does not end in .xml");
    if (parts.includes("node_modules") || name.startsWith(`${this.#stateName}/`) || DOWNLOADED.test(name))
      refuse("lies where no rules are looked for");
    let existing = this.pathOf(name);
    while (!existsSync(existing)) existing = path.dirname(existing);
    const [first] = path.relative(await realpath(this.path), await realpath(existing)).split(path.sep);
    if (first === "..") refuse("leads out of the rule folder");
    if ((await stat(existing)).isDirectory() === (existing === this.pathOf(name)))
      refuse("clashes with another file or folder");
  }

  write(name: string, bytes: Uint8Array): Promise<void> {
    return writeWhole(this.pathOf(name), bytes, `the rule file ${name}`);
  }

  async remove(name: string): Promise<void> {
    await rm(this.pathOf(name), { force: true }).catch((error: unknown) => {
      throw diskError(error, `the rule file ${name}`) ?? error;
    });
  }
}
