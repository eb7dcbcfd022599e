/** How something is stored. Its version is the number of migrations that it has been through. */
export interface Format<Migration> {
  /** As a message names it, such as "the state in .sluice". */
  name: string;
  /** Each takes the format from its index to the next version. One that is released never changes. */
  migrations: readonly Migration[];
  /** Makes the error for a store from a newer Sluicebox. */
  refusal: (message: string) => Error;
}

/** What a store at this version still has to go through. One from a newer Sluicebox is refused. */
export function pendingMigrations<Migration>(format: Format<Migration>, version: number): Migration[] {
  if (version <= format.migrations.length) return format.migrations.slice(version);
  throw format.refusal(`${format.name} is in format ${version}, from a newer Sluicebox; upgrade to open it`);
}
