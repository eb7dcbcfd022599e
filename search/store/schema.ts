import { mkdirSync } from "node:fs";
import path from "node:path";
import { SqliteFile } from "../../storage/sqlite-file.ts";
import { COLUMNS } from "../document.ts";
import { SearchError } from "../errors.ts";

export const INDEX_FILE = "index.db";
/** Searches write only to this file, so that they never wait for indexing. */
export const USAGE_FILE = "usage.db";
/** As a folder, it gives an index that leaves nothing on disk. */
export const IN_MEMORY = ":memory:";

/** Add to these lists; never change an entry, or COLUMNS. */
const MIGRATIONS = {
  [INDEX_FILE]: [
    `create table totals (generation, epoch, documents, length);
     insert into totals values (0, 0, 0, 0);
     -- A number is never used twice, which lets readers keep what they know about it.
     create table documents (
       number integer primary key autoincrement, id text not null unique, digest text not null,
       kind text not null, source text not null, day integer not null, weight real not null, length integer not null);
     create table contents (number integer primary key, fields text not null);
     create table owners (owner text, id text, primary key (owner, id)) without rowid;
     create index owners_by_id on owners (id);
     create table fields (name text primary key) without rowid;
     create virtual table postings using fts5 (${COLUMNS.map(({ name }) => name).join(", ")},
       content='', contentless_delete=1, tokenize="ascii tokenchars '_+#'");
     insert into postings (postings, rank) values ('hashsize', 67108864), ('automerge', 8);
     create virtual table occurrences using fts5vocab (postings, instance);
     create table words (
       word text primary key, pinyin text, initials text, count integer not null, epoch integer not null) without rowid;
     create index words_by_pinyin on words (pinyin) where pinyin is not null;
     create index words_by_initials on words (initials) where initials is not null;
     create table characters (code integer primary key, count integer not null);
     create table settings (list text, key text, value text not null, primary key (list, key)) without rowid;`,
    // Tokens now part a name from its number. Writer.finishUpgrade analyses the documents after `done` again.
    `create table upgrade (done integer not null, last integer not null);
     insert into upgrade select 0, coalesce(max(number), 0) from documents
       having count(*) > 0 or exists (select 1 from settings);
     update totals set epoch = epoch + 1 where exists (select 1 from upgrade);`,
  ],
  [USAGE_FILE]: [
    `create table queries (key text primary key, query text not null, count integer not null, hits integer not null) without rowid;
     create table clicks (key text, id text, count integer not null, primary key (key, id)) without rowid;`,
  ],
};

const PRAGMAS = {
  [INDEX_FILE]: ["synchronous = full"],
  [USAGE_FILE]: ["synchronous = normal", "secure_delete = on"],
};

/** A SQLite file of the index. */
export class Store extends SqliteFile {
  constructor(folder: string, name: keyof typeof MIGRATIONS) {
    if (folder !== IN_MEMORY) mkdirSync(folder, { recursive: true, mode: 0o700 });
    const file = folder === IN_MEMORY ? folder : path.join(folder, name);
    super(file, {
      name: file,
      migrations: MIGRATIONS[name],
      refusal: (message) => new SearchError("newer-index", message),
      // A query reads postings from all over the file; mapped, they cost no system call each.
      pragmas: [...PRAGMAS[name], "cache_size = -65536", "mmap_size = 2000000000"],
    });
  }

  /** Sees one state of the file throughout. */
  read<Result>(work: () => Result): Result {
    return this.transaction.deferred(work) as Result;
  }

  write<Result>(work: () => Result): Result {
    return this.transaction.immediate(work) as Result;
  }
}

export interface Totals {
  /** Grows with every change that a search could notice. */
  generation: number;
  /** Grows with every rebuild. */
  epoch: number;
  documents: number;
  length: number;
}

export const totalsOf = (store: Store): Totals => store.get<Totals>("select * from totals") as Totals;

export function markChanged(store: Store, documents = 0, length = 0): void {
  store.run(
    "update totals set generation = generation + 1, documents = documents + ?, length = length + ?",
    documents,
    length,
  );
}
