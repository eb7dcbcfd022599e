import type { Diagnostic } from "../../rdf/diagnostic.ts";
import { type Query, queryString } from "./location.ts";
import { preferences } from "./preferences.ts";
import { t } from "./text.ts";

/** Sent to the window when the server no longer knows the user. */
export const SIGNED_OUT = "sluicebox:signed-out";

/** Sent to it when the user has signed in again. */
export const SIGNED_IN = "sluicebox:signed-in";

/** Sent to it when the user's role was not enough, which may have changed since the console read it. */
export const FORBIDDEN = "sluicebox:forbidden";

export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly diagnostics: Diagnostic[] = [],
    /** The field whose value was refused. */
    readonly field?: string,
  ) {
    super(message);
  }
}

/** An address of the API, with each value escaped: path`tasks/${id}`. It is relative, for a proxy's subfolder. */
export function path(texts: TemplateStringsArray, ...values: (string | number)[]): string {
  return `api/${String.raw({ raw: texts }, ...values.map(encodeURIComponent))}`;
}

export function get<Answer>(address: string, query?: Query, signal?: AbortSignal): Promise<Answer> {
  return send("GET", address + queryString(query), undefined, signal);
}

export async function send<Answer = undefined>(
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE",
  address: string,
  body?: unknown,
  signal?: AbortSignal,
): Promise<Answer> {
  const headers = { "accept-language": preferences.language };
  const content =
    body === undefined
      ? { headers }
      : { body: JSON.stringify(body), headers: { ...headers, "content-type": "application/json" } };
  const response = await fetch(address, { method, signal, ...content }).catch((error: unknown) => {
    if (signal?.aborted) throw error;
    throw new ApiError(0, "offline", t("The server cannot be reached.", "无法连接到服务器。"));
  });
  if (response.ok) return (response.status === 204 ? undefined : await response.json()) as Answer;
  if (response.status === 401) dispatchEvent(new Event(SIGNED_OUT));
  if (response.status === 403) dispatchEvent(new Event(FORBIDDEN));
  const { error } = (await response.json().catch(() => ({}))) as { error?: Partial<ApiError> };
  if (error?.code === "unauthorized") throw new ApiError(401, error.code, t("Sign in first.", "请先登录。"));
  const message = error?.message ?? `${response.status} ${response.statusText}`;
  throw new ApiError(response.status, error?.code ?? "http", message, error?.diagnostics, error?.field);
}
