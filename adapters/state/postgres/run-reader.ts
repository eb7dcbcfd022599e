import type { Counts, NewJob, StoredRun } from "../../../engine/contracts/run-store.ts";
import type { Json } from "../../../engine/values.ts";
import { batched, lookUp } from "./batched.ts";
import type { Database } from "./database.ts";
import { parseMemory, readCache, readMemory, runById } from "./tables.ts";

/** What a run's jobs read. Those of one claim ask at the same moment, so their questions share a statement. */
export class RunReader {
  constructor(
    protected readonly db: Database,
    readonly run: StoredRun,
  ) {}

  readonly #marked = batched(async (lists: string[][]) => {
    const query = "select mark from marks where run = $1 and mark = any($2)";
    return new Set((await this.db.all<{ mark: string }>(query, [this.run.id, lists.flat()])).map(({ mark }) => mark));
  });

  async marked(marks: string[]): Promise<Set<string>> {
    const found = await this.#marked(marks);
    return new Set(marks.filter((mark) => found.has(mark)));
  }

  readonly #gathered = batched((wanted: [string, number | null][]) =>
    this.db.all<{ gathering: string; most: number | null; rows: string[] }>(
      `select gathering, most, array(
         select row_text from gathered where run = $1 and gathered.gathering = wanted.gathering order by id limit most) as rows
       from (select distinct * from unnest($2::text[], $3::int[]) given (gathering, most)) wanted`,
      [this.run.id, wanted.map(([gathering]) => gathering), wanted.map(([, most]) => most)],
    ),
  );

  async gathered(gathering: string, limit: number | null = null): Promise<string[]> {
    const found = await this.#gathered([gathering, limit]);
    return found.find((each) => each.gathering === gathering && each.most === limit)?.rows ?? [];
  }

  readonly cached = lookUp((keys) => readCache(this.db, this.run.task, keys));

  readonly #memory = lookUp((spaces) => readMemory(this.db, this.run.task, spaces));

  async recall(space: string): Promise<Record<string, Json>> {
    return parseMemory(await this.#memory(space));
  }

  readonly #digest = lookUp((hashcodes) =>
    this.db.all<{ key: string; digest: string }>(
      `select distinct on (hashcode) hashcode as key, digest from records
       where hashcode = any($1) and state in ('held', 'published') order by hashcode, state`,
      [hashcodes],
    ),
  );

  async publishedDigest(hashcode: string): Promise<string | undefined> {
    return (await this.#digest(hashcode))?.digest;
  }

  async counts(): Promise<Counts> {
    return (await runById(this.db, this.run.id))?.counts ?? {};
  }

  async *stranded(): AsyncGenerator<string> {
    const query =
      "select id, job from waiting_jobs where run = $1 and id > $2 and blocked_on is not null order by id limit 500";
    for (let lastId = 0; ;) {
      const page = await this.db.all<{ id: number; job: string }>(query, [this.run.id, lastId]);
      if (page.length === 0) return;
      for (const { id, job } of page) {
        lastId = id;
        yield (JSON.parse(job) as NewJob).work;
      }
    }
  }
}
