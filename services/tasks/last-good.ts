import { mkdir, readFile, rm } from "node:fs/promises";
import path from "node:path";
import type { Logger } from "pino";
import * as z from "zod";
import { writeWhole } from "../../adapters/files/write-whole.ts";
import type { RuleSource } from "../../engine/contracts/rule-version.ts";
import { once } from "../../engine/lazy.ts";
import { Cipher } from "../../engine/secrets/cipher.ts";
import { digestOf } from "../../engine/values.ts";
import { readKeyFile } from "../keys/passphrases.ts";

/** From format 2 on, a copy is encrypted, since a rule may hold a password. */
const FORMAT = 2;
const names = z.record(z.string(), z.string());
const copySchema = z.object({
  bytes: z.base64(),
  code: z.object({ entries: names, modules: z.record(z.string(), z.object({ bytes: z.string(), imports: names })) }),
});

/** A copy of each rule file, with its plug-ins, from when it last had no mistake. It outlives the server. */
export class LastGood {
  readonly #cipher = once(() => new Cipher(readKeyFile(this.keyFile)));

  constructor(
    private readonly folder: string,
    private readonly keyFile: string,
    private readonly log: Pick<Logger, "warn">,
  ) {}

  /** Gives nothing for a copy that is missing, damaged or of another format. The next good edit replaces it. */
  async read(file: string): Promise<Required<RuleSource> | undefined> {
    try {
      const copy = JSON.parse(await readFile(this.#pathOf(file), "utf8")) as { format: number; encrypted?: string };
      if (copy.format > FORMAT)
        this.log.warn(
          { file },
          `a rule's last good copy has format ${copy.format}, from a newer Sluicebox, and is not used`,
        );
      const decrypted = copy.format === FORMAT ? this.#cipher().decrypt(copy.encrypted ?? "") : undefined;
      const { bytes, code } = copySchema.parse(copy.format === 1 ? copy : JSON.parse(decrypted ?? "null"));
      return { file, bytes: Buffer.from(bytes, "base64"), code };
    } catch {
      return undefined;
    }
  }

  async write({ file, bytes, code }: Required<RuleSource>): Promise<void> {
    const copy: z.infer<typeof copySchema> = { bytes: Buffer.from(bytes).toString("base64"), code };
    const encrypted = this.#cipher().encrypt(JSON.stringify(copy));
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    await writeWhole(this.#pathOf(file), JSON.stringify({ file, format: FORMAT, encrypted }));
  }

  async forget(file: string): Promise<void> {
    await rm(this.#pathOf(file), { force: true });
  }

  #pathOf(file: string): string {
    return path.join(this.folder, `${digestOf(file)}.json`);
  }
}

/** Whether the rule file and its plug-ins are still as they were copied. */
export async function isUnedited({ file, bytes, code }: Required<RuleSource>): Promise<boolean> {
  const copies = Object.entries({ ...code.modules, [file]: { bytes: Buffer.from(bytes).toString("base64") } });
  for (const [each, copy] of copies) if ((await readFile(each, "base64").catch(() => "")) !== copy.bytes) return false;
  return true;
}
