/** One POST to an address that a rule or a user has named. */
export interface Call {
  url: string;
  headers: Record<string, string>;
  body: string;
}

export interface CallAnswer {
  status: number;
  text: string;
  retryAfter?: string;
}

/** Makes one attempt, and follows no redirect. It rejects if there is no answer. */
export type Caller = (call: Call, allowedHosts: string[], signal?: AbortSignal) => Promise<CallAnswer>;
