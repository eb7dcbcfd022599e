import { mkdir, readdir, readFile, rm, stat } from "node:fs/promises";
import path from "node:path";
import { writeWhole } from "../../adapters/files/write-whole.ts";
import { diskError } from "../../engine/errors.ts";
import { digestOf } from "../../engine/values.ts";
import { hostOf } from "../../engine/web/address.ts";
import { headersReadBy, type Plan } from "../../rdf/plan.ts";
import { Masks } from "./masks.ts";
import { type Question, AnswerCache } from "./answer-cache.ts";

const CLOCK_STANDS_MS = 60 * 60_000;
const KEPT_MS = 30 * 24 * 60 * 60_000;
const MAX_BYTES = 256 * 1024 * 1024;

/** The pages that trials have fetched, in a folder of their own within the state folder. */
export class TrialCache {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** A page is asked for again once the rule would ask as someone else, or would no longer accept it. */
  answersFor(plan: Plan): AnswerCache {
    const { http, login, filters, blocks } = plan;
    const asker = [
      http.headers,
      http.userAgent,
      http.proxies,
      http.credentials,
      http.robots,
      http.blocked,
      http.maxBytes,
      login,
      // A page is kept with only the headers that the rule reads.
      ...headersReadBy(filters),
    ];
    const circumstances = ({ kind, subject, detail }: Question): unknown => {
      if (kind === "query") return [blocks.find(({ id }) => id === subject)?.connection, detail];
      const host = hostOf(subject).replace(/:\d+$/, "");
      const isAllowed = http.allowedHosts.some((allowed) => allowed.startsWith(host));
      const origin = URL.canParse(subject) ? new URL(subject).origin : "";
      const own = filters
        .map(({ request }) => [request.headers, request.expect])
        .filter(([headers, expect]) => expect ?? headers?.length);
      return [subject, detail, asker, own, isAllowed, http.trustedOrigins.includes(origin)];
    };
    return new AnswerCache(this.#folder, new Masks(plan), circumstances);
  }

  /** The time that `${now}` has. It stands still for a while, or an address with the time in it would never be cached. */
  async clockFor({ id, directory }: Plan, freshSince = 0): Promise<number> {
    const file = path.join(this.#folder, `${digestOf([directory, id]).slice(0, 16)}.clock`);
    const [now, before] = [Date.now(), Number(await readFile(file, "utf8").catch(() => 0))];
    if (freshSince <= before && before <= now && now - before < CLOCK_STANDS_MS) return before;
    // Pages behind a login are nobody else's to read.
    await mkdir(this.#folder, { recursive: true, mode: 0o700 }).catch((error: unknown) => {
      throw diskError(error, this.#folder) ?? error;
    });
    await this.#prune(now);
    await writeWhole(file, String(now));
    return now;
  }

  async size(): Promise<{ pages: number; bytes: number }> {
    const files = await this.#files();
    return {
      pages: files.filter(({ file }) => file.endsWith(".json")).length,
      bytes: files.reduce((sum, { bytes }) => sum + bytes, 0),
    };
  }

  async clear(): Promise<void> {
    for (const { file } of await this.#files()) await rm(file, { force: true });
  }

  async #prune(now: number): Promise<void> {
    let total = 0;
    for (const { file, bytes, at } of (await this.#files()).sort((a, b) => b.at - a.at))
      if ((total += bytes) > MAX_BYTES || now - at > KEPT_MS) await rm(file, { force: true });
  }

  async #files(): Promise<{ file: string; bytes: number; at: number }[]> {
    const files = (await readdir(this.#folder).catch(() => [])).map((name) => path.join(this.#folder, name));
    const described = files.map((file) =>
      stat(file).then(
        ({ size, mtimeMs }) => [{ file, bytes: size, at: mtimeMs }],
        () => [],
      ),
    );
    return (await Promise.all(described)).flat();
  }
}
