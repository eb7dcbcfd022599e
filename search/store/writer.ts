import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { analyse, type Analysis, ANALYSIS_VERSION, COLUMNS, type Content, digestOfContent } from "../document.ts";
import type { Fields } from "../document.ts";
import { periodOf } from "../text/dates.ts";
import { markChanged, type Store, totalsOf } from "./schema.ts";
import { Settings } from "./settings.ts";
import { characterCounts, type Tally, wordCounts } from "./tally.ts";
import { Vocabulary } from "./vocabulary.ts";

export type Entry = Content & { id: string; digest?: string };

export interface AddResult {
  added: number;
  replaced: number;
  unchanged: number;
}

const INSERT_POSTINGS = `insert into postings (rowid, ${COLUMNS.map(({ name }) => name).join(", ")})
  values (?${", ?".repeat(COLUMNS.length)})`;
const REBUILD_BATCH = 1000;
/** SQLite's waiting writers look for the lock this often. */
const LOCK_POLL_MS = 100;

/** Every change to the documents. Each call is one durable transaction, and making it again changes nothing. */
export class Writer {
  readonly #vocabulary: Vocabulary;

  constructor(private readonly store: Store) {
    this.#vocabulary = new Vocabulary(store);
  }

  isChanged(entry: Entry): boolean {
    entry.digest ??= digestOfContent(entry);
    return this.store.column("select digest from documents where id = ?", entry.id)[0] !== entry.digest;
  }

  /** `tally` is that of the entries which come with an analysis, if it has been made already. */
  put(entries: Entry[], tally?: Tally): AddResult {
    const latest = [...new Map(entries.map((entry) => [entry.id, entry])).values()];
    const tallied = new Set(tally && entries.filter(({ analysis }) => analysis));
    // Before the lock is taken, so that other writers wait only for the writing.
    for (const entry of latest) if (!entry.analysis && this.isChanged(entry)) entry.analysis = analysisOf(entry);
    return this.store.write(() => {
      const changed = latest.filter((entry) => this.isChanged(entry));
      if (changed.length === 0) return { added: 0, replaced: 0, unchanged: entries.length };
      const replaced = this.#delete(changed.map(({ id }) => id));
      const numbered = changed.map((entry): [number, Analysis] => {
        entry.analysis = analysisOf(entry);
        return [this.#insert(entry, entry.analysis.length), entry.analysis];
      });
      for (const name of new Set(changed.flatMap(({ fields }) => Object.keys(fields))))
        this.store.run("insert or ignore into fields values (?)", name);
      this.#index(numbered);
      this.#count(changed, tallied, tally);
      markChanged(
        this.store,
        changed.length,
        numbered.reduce((sum, [, { length }]) => sum + length, 0),
      );
      return {
        added: changed.length - replaced,
        replaced: replaced + entries.length - latest.length,
        unchanged: latest.length - changed.length,
      };
    });
  }

  /** Gives each owner exactly these documents. One that several owners share goes when the last of them drops it. */
  replaceOwned(owned: Map<string, Entry[]>): void {
    const { store } = this;
    store.write(() => {
      const dropped: string[] = [];
      for (const [owner, entries] of owned) {
        const earlier = new Set(store.column<string>("select id from owners where owner = ?", owner));
        for (const { id } of entries)
          if (!earlier.delete(id)) store.run("insert or ignore into owners values (?, ?)", owner, id);
        for (const id of earlier) {
          store.run("delete from owners where owner = ? and id = ?", owner, id);
          dropped.push(id);
        }
      }
      this.#delete(dropped.filter((id) => !store.get("select 1 from owners where id = ?", id)));
      this.put([...owned.values()].flat());
    });
  }

  remove(ids: string[]): number {
    return this.store.write(() => {
      for (const id of ids) this.store.run("delete from owners where id = ?", id);
      return this.#delete(ids);
    });
  }

  /**
   * Analyses every document again, in short transactions that each leave the index whole. So searches and other writers
   * go on, and a rebuild that is cut short harms nothing.
   */
  async rebuild(): Promise<number> {
    const { store } = this;
    store.run("update totals set epoch = epoch + 1");
    const { epoch } = totalsOf(store);
    const last = store.column<number | null>("select max(number) from documents")[0] ?? 0;
    for (let done = 0; done < last; await nextTurn()) {
      const batch = this.#analyseStored(done, last);
      store.write(() => this.#reindex(batch));
      done = batch.at(-1)?.[0] ?? last;
    }
    store.write(() => this.#recount(epoch));
    await this.mergeSegments();
    return totalsOf(store).documents;
  }

  /**
   * Brings an index in an older format up to date, which must happen before it is searched. It goes on where a process
   * that was stopped left off, and several processes may do it at once.
   */
  finishUpgrade(): void {
    const { store } = this;
    for (let left; (left = store.get<{ done: number; last: number }>("select done, last from upgrade"));) {
      const { done, last } = left;
      const batch = this.#analyseStored(done, last);
      store.write(() => {
        const reached = batch.at(-1)?.[0];
        if (store.run("update upgrade set done = ? where done = ?", reached ?? last, done).changes === 0) return;
        if (reached !== undefined) return this.#reindex(batch);
        new Settings(store).splitJoinedWords();
        this.#recount(totalsOf(store).epoch);
        store.run("delete from upgrade");
      });
    }
  }

  /** Keeps queries quick. Other writers get their turn in between. */
  async mergeSegments(): Promise<void> {
    const changes = (): number => this.store.column<number>("select total_changes()")[0] ?? 0;
    // The FTS5 manual, "The 'merge' Command": a negative size starts a full merge, and under two changes end it.
    for (let pages = -5000; ; pages = 5000) {
      const before = changes();
      this.store.run("insert into postings (postings, rank) values ('merge', cast(? as integer))", pages);
      if (changes() - before < 2) return;
      await sleep(LOCK_POLL_MS);
    }
  }

  #analyseStored(after: number, last: number): [number, Analysis][] {
    const sql = "select number, fields from contents where number > ? and number <= ? order by number limit ?";
    return this.store
      .all<{ number: number; fields: string }>(sql, after, last, REBUILD_BATCH)
      .map(({ number, fields }) => [number, analyse(JSON.parse(fields) as Fields)]);
  }

  #reindex(batch: [number, Analysis][]): void {
    const { store } = this;
    const update = "update documents set length = ? where number = ?";
    const present = batch.filter(([number, { length }]) => store.run(update, length, number).changes > 0);
    for (const [number] of present) store.run("delete from postings where rowid = ?", number);
    this.#index(present);
    this.#vocabulary.addWords(wordCounts(present.map(([, analysis]) => analysis)));
    markChanged(store);
  }

  /** Once every document has been analysed in this epoch. */
  #recount(epoch: number): void {
    this.#vocabulary.dropOlderThan(epoch);
    this.store.run("update totals set length = (select total(length) from documents)");
    markChanged(this.store);
  }

  #insert({ id, digest, fields, weight }: Entry, length: number): number {
    const day = periodOf(fields.date ?? "")?.first ?? 0;
    const values = [id, digest, fields.kind ?? "", fields.source ?? "", day, weight, length];
    const number = Number(
      this.store.run("insert into documents values (null, ?, ?, ?, ?, ?, ?, ?)", ...values).lastInsertRowid,
    );
    this.store.run("insert into contents values (?, ?)", number, JSON.stringify(fields));
    return number;
  }

  /** FTS5 writes a segment whenever a rowid falls or another table's statement needs a savepoint: keep these together. */
  #index(numbered: [number, Analysis][]): void {
    for (const [number, { columns }] of numbered) this.store.run(INSERT_POSTINGS, BigInt(number), ...columns);
  }

  #count(inserted: Entry[], tallied: Set<Entry>, tally?: Tally): void {
    const charactersOf = (entries: Entry[]): Tally["characters"] =>
      characterCounts(entries.map(({ fields }) => fields));
    const untallied = inserted.filter((entry) => !tallied.has(entry));
    this.#vocabulary.addWords(wordCounts(untallied.map(analysisOf)));
    this.#vocabulary.countCharacters(charactersOf(untallied), 1);
    if (!tally) return;
    this.#vocabulary.addWords(tally.words);
    this.#vocabulary.countCharacters(tally.characters, 1);
    // The tally also has the entries that were repeated, or that have been stored since it was made.
    const kept = new Set(inserted);
    this.#vocabulary.countCharacters(charactersOf([...tallied].filter((entry) => !kept.has(entry))), -1);
  }

  #delete(ids: string[]): number {
    const find = "select number, length from documents where id = ?";
    const found = [...new Set(ids)].flatMap((id) => this.store.get<{ number: number; length: number }>(find, id) ?? []);
    if (found.length === 0) return 0;
    found.sort((a, b) => a.number - b.number);
    this.#vocabulary.countCharacters(characterCounts(this.#storedFields(found)), -1);
    for (const { number } of found) this.store.run("delete from postings where rowid = ?", number);
    for (const { number } of found) {
      this.store.run("delete from documents where number = ?", number);
      this.store.run("delete from contents where number = ?", number);
    }
    markChanged(this.store, -found.length, -found.reduce((sum, { length }) => sum + length, 0));
    return found.length;
  }

  /** One at a time, since a whole source may be removed at once. */
  *#storedFields(documents: { number: number }[]): Iterable<Fields> {
    for (const { number } of documents)
      for (const fields of this.store.column<string>("select fields from contents where number = ?", number))
        yield JSON.parse(fields) as Fields;
  }
}

function analysisOf({ analysis, fields }: Content): Analysis {
  return analysis?.version === ANALYSIS_VERSION ? analysis : analyse(fields);
}
