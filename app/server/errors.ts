import * as z from "zod";
import { isGone } from "../../adapters/database/failures.ts";
import {
  codeOf,
  ConflictError,
  diskError,
  FieldError,
  messageOf,
  NotFoundError,
  SluiceError,
  UnavailableError,
  UsageError,
} from "../../engine/errors.ts";
import type { Translate } from "../../messages/translate.ts";
import { RuleError } from "../../rdf/diagnostic.ts";
import { SearchError } from "../../search/errors.ts";
import { DIAGNOSTIC } from "../../services/schemas.ts";
import { ForbiddenError, TooManyAttemptsError, UnauthorizedError } from "../../services/users/errors.ts";

export const ERROR_BODY = z
  .object({
    error: z.object({
      code: z.string().describe("Stable, for programs"),
      message: z.string().describe("The cause and the cure, for people: in Chinese if Accept-Language prefers it"),
      field: z.string().optional().describe("The field whose value was refused"),
      diagnostics: z.array(DIAGNOSTIC).optional().describe("The mistakes in a rule"),
    }),
  })
  .meta({ id: "Error" });

export type ErrorBody = z.infer<typeof ERROR_BODY>;

/** Subclasses come before their parents. */
const STATUSES: [new (...values: never[]) => Error, number][] = [
  [UnauthorizedError, 401],
  [ForbiddenError, 403],
  [NotFoundError, 404],
  [ConflictError, 409],
  [TooManyAttemptsError, 429],
  [UsageError, 400],
  [SearchError, 400],
  [UnavailableError, 503],
];

/** For errors from folders that do not know those classes. */
const STATUS_OF_CODE = new Map([
  ["not-leader", 503],
  ["unknown-document", 404],
]);

/** The errors of Fastify and of the database drivers, by code. */
const FOREIGN: [RegExp, number, string, string][] = [
  [/^FST_ERR_CTP_BODY_TOO_LARGE/, 413, "body-too-large", "the body is over 10 MB; send it in parts"],
  [/^FST_ERR_CTP_INVALID_MEDIA/, 415, "not-json", "send the body as JSON, with Content-Type: application/json"],
  [/^FST_ERR_BAD_URL/, 400, "bad-path", "the path has a malformed % escape"],
  [/^22(021|P05)$/, 400, "bad-request", "text may not hold a NUL character"],
  [/^22003$/, 400, "bad-request", "a number is too large"],
];

/** The codes stay, for programs. */
export function translated(
  { message, diagnostics, ...rest }: ErrorBody["error"],
  translate: Translate,
): ErrorBody["error"] {
  return {
    ...rest,
    message: translate(message),
    diagnostics: diagnostics?.map((each) => ({
      ...each,
      message: translate(each.message),
      hint: translate(each.hint),
    })),
  };
}

/** The message of an unforeseen error stays in the log, since it may quote SQL and its values. */
export function answerTo(thrown: unknown): { status: number } & ErrorBody {
  if (thrown instanceof RuleError) {
    const { code, message, diagnostics } = thrown;
    return { status: 422, error: { code, message, diagnostics } };
  }
  const error = diskError(thrown, "the server's files") ?? thrown;
  if (error instanceof SluiceError || error instanceof SearchError) {
    const status = STATUS_OF_CODE.get(error.code) ?? STATUSES.find(([kind]) => error instanceof kind)?.[1];
    const field = error instanceof FieldError ? error.field : undefined;
    return { status: status ?? 500, error: { code: error.code, message: error.message, field } };
  }
  if (isGone(error) || codeOf(error) === "SQLITE_BUSY")
    return { status: 503, error: { code: "unavailable", message: "a database is away; try again soon" } };
  const foreign = FOREIGN.find(([codes]) => codes.test(codeOf(error)));
  if (foreign) return { status: foreign[1], error: { code: foreign[2], message: foreign[3] } };
  const { statusCode = 500 } = Object(error) as { statusCode?: number };
  if (statusCode < 500) return { status: statusCode, error: { code: "bad-request", message: messageOf(error) } };
  return {
    status: 500,
    error: { code: "internal", message: "this is a fault in Sluicebox; the server's log has more" },
  };
}
