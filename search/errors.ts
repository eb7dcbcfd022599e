/** An error whose message is written for the user: it names the cause and the cure. */
export class SearchError extends Error {
  override readonly name: string = "SearchError";

  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** A malformed expression. `position` counts characters from 1. */
export class QueryError extends SearchError {
  override readonly name = "QueryError";

  constructor(
    problem: string,
    readonly position: number,
    readonly hint: string,
  ) {
    super("bad-query", `at character ${position}: ${problem}; ${hint}`);
  }
}

export function noDocument(id: string): SearchError {
  return new SearchError("unknown-document", `no document has the id "${id}"; give the id of a hit`);
}
