import type {
  Counts,
  NewJob,
  OutboxRecord,
  StoredRun,
  StoredVersion,
  UnmetFilter,
} from "../../../engine/contracts/run-store.ts";
import { SET_ASIDE } from "../../../engine/contracts/run-store.ts";
import type { Json } from "../../../engine/values.ts";
import { batched, lookUp } from "./batched.ts";
import type { Database } from "./database.ts";
import { PAYLOAD } from "./outbox.ts";
import { parseMemory, readCache, readMemory, runById } from "./tables.ts";
import { readText } from "./texts.ts";

/** What a run's jobs read. Those of one claim ask at the same moment, so their questions share a statement. */
export class RunReader {
  constructor(
    protected readonly db: Database,
    readonly run: StoredRun,
  ) {}

  readonly #seenAmong = batched(async (lists: string[][]) => {
    const query = "select mark as key from marks where run = $1 and mark = any($2)";
    return new Set((await this.db.all<{ key: string }>(query, [this.run.id, lists.flat()])).map(({ key }) => key));
  });

  async seenAmong(seenKeys: string[]): Promise<Set<string>> {
    const found = await this.#seenAmong(seenKeys);
    return new Set(seenKeys.filter((seenKey) => found.has(seenKey)));
  }

  readonly #barrierRows = batched((wanted: [string, number | null][]) =>
    this.db.all<{ barrier: string; most: number | null; rows: string[] }>(
      `select gathering as barrier, most, array(
         select row_text from gathered where run = $1 and gathered.gathering = wanted.gathering order by id limit most) as rows
       from (select distinct * from unnest($2::text[], $3::int[]) given (gathering, most)) wanted`,
      [this.run.id, wanted.map(([barrier]) => barrier), wanted.map(([, most]) => most)],
    ),
  );

  async barrierRows(barrier: string, limit: number | null = null, afterId?: string): Promise<string[]> {
    if (afterId !== undefined) {
      const query = "select row_text from gathered where run = $1 and gathering = $2 and id > $3 order by id limit $4";
      const rows = await this.db.all<{ row_text: string }>(query, [this.run.id, barrier, afterId, limit]);
      return rows.map((row) => row.row_text);
    }
    const found = await this.#barrierRows([barrier, limit]);
    return found.find((each) => each.barrier === barrier && each.most === limit)?.rows ?? [];
  }

  readonly cached = lookUp((keys) => readCache(this.db, this.run.task, keys));

  text(digest: string): Promise<string> {
    return readText(this.db, digest);
  }

  readonly #memory = lookUp((spaces) => readMemory(this.db, this.run.task, spaces));

  async recall(space: string): Promise<Record<string, Json>> {
    return parseMemory(await this.#memory(space));
  }

  readonly #versions = batched(async (hashcodes: string[]) => {
    const found = new Map(hashcodes.map((hashcode): [string, StoredVersion[]] => [hashcode, []]));
    const versions = await this.db.all<StoredVersion>(
      `select id, hashcode, digest, ${PAYLOAD}, state = 'held' as "isHeld", state = 'refused' as "isRefused",
         exists (select from records own where own.hashcode = records.hashcode and own.run = $2) as "isMet"
       from records where hashcode = any($1) and state in ('held', 'published', 'refused')`,
      [hashcodes, this.run.id],
    );
    for (const version of versions) found.get(version.hashcode)?.push(version);
    return found;
  });

  async versions(hashcode: string): Promise<StoredVersion[]> {
    return (await this.#versions(hashcode)).get(hashcode) ?? [];
  }

  readonly #aliased = batched(async (wanted: [string, number][]) => {
    const found = await this.db.all<{ alias: string; hashcodes: string[] }>(
      `select alias, array(select hashcode from aliases where aliases.alias = wanted.alias order by rank desc limit most) as hashcodes
       from unnest($1::text[], $2::int[]) wanted (alias, most)`,
      [wanted.map(([alias]) => alias), wanted.map(([, most]) => most)],
    );
    return new Map(found.map(({ alias, hashcodes }) => [alias, hashcodes]));
  });

  async aliased(alias: string, limit: number): Promise<string[]> {
    return (await this.#aliased([alias, limit])).get(alias) ?? [];
  }

  unmet({ block, mode, sources, pages, afterId, limit }: UnmetFilter): Promise<OutboxRecord[]> {
    return this.db.all(
      `select id, hashcode, digest, ${PAYLOAD} from records
       where task = $1 and block = $2 and state = 'published' and id > $3 and run is distinct from $4
         and missing is distinct from $5 and (source = any($6) or page = any($7))
         and not exists (select from records other
           where other.hashcode = records.hashcode
             and (other.run = $4 or other.state = 'pending' or (other.state = 'refused' and other.error <> $9)))
       order by id limit $8`,
      [this.run.task, block, afterId, this.run.id, mode, sources, pages, limit, SET_ASIDE],
    );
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
