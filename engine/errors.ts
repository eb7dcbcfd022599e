/** An error whose message is written for the user: it names the cause and the cure. */
export class SluiceError extends Error {
  override readonly name: string = "SluiceError";

  constructor(
    readonly code: string,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** A mistake in the command, found before any work was done. */
export class UsageError extends SluiceError {
  override readonly name: string = "UsageError";
}

/** A value that was typed into one field, of a record or a form, is wrong. */
export class FieldError extends UsageError {
  override readonly name = "FieldError";

  constructor(
    code: string,
    message: string,
    readonly field: string,
  ) {
    super(code, message);
  }
}

/** What was asked for does not exist. */
export class NotFoundError extends UsageError {
  override readonly name = "NotFoundError";
}

/** What was asked for clashes with the present state, such as another person's edit. */
export class ConflictError extends UsageError {
  override readonly name = "ConflictError";
}

/** Fails one page, and the records that need it. The run goes on. */
export class PageError extends SluiceError {
  override readonly name = "PageError";
}

/** A failure of a request that may not happen again. */
export class TransientError extends PageError {}

/** A database cannot be reached just now. Waiting may help. */
export class UnavailableError extends SluiceError {
  override readonly name = "UnavailableError";
}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

export function codeOf(error: unknown): string {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === "string" ? code : "";
}

const DISK_TROUBLES: [RegExp, string][] = [
  [/^(ENOSPC|EDQUOT|SQLITE_FULL)/, "the disk is full. Free some space and run the command again"],
  [
    /^(EFBIG|EIO|SQLITE_IOERR)/,
    "the disk refused to read or write. Check its free space and its health, then run the command again",
  ],
  [
    /^(EACCES|EPERM|EROFS|SQLITE_READONLY|SQLITE_PERM)/,
    "permission is denied. Change the permissions, or choose another place",
  ],
  [/^(ENOENT|ENOTDIR|EISDIR|EEXIST|SQLITE_CANTOPEN)/, "it cannot be opened. Check the path and its permissions"],
  [
    /^SQLITE_(CORRUPT|NOTADB)/,
    "it is damaged or is no SQLite database. Restore it from a backup, or choose another place",
  ],
];

/** Explains trouble with the disk under `place`. Gives nothing for any other error. */
export function diskError(error: unknown, place: string): SluiceError | undefined {
  const advice = DISK_TROUBLES.find(([codes]) => codes.test(codeOf(error)))?.[1];
  return advice === undefined ? undefined : new SluiceError("disk", `${place}: ${advice}`, { cause: error });
}
