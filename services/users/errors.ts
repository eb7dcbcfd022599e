import { UsageError } from "../../engine/errors.ts";

/** The caller has not shown who they are. */
export class UnauthorizedError extends UsageError {
  override readonly name = "UnauthorizedError";
}

/** The caller may not do this. */
export class ForbiddenError extends UsageError {
  override readonly name = "ForbiddenError";
}

export class TooManyAttemptsError extends UsageError {
  override readonly name = "TooManyAttemptsError";

  constructor(readonly waitSeconds: number) {
    super(
      "too-many-attempts",
      `too many wrong passwords; try again in ${Math.ceil(waitSeconds / 60)} min, or run "sluice users passwd NAME" on the server`,
    );
  }
}
