import { PageError } from "../../engine/errors.ts";

/** What a reader gets out of one format. */
export interface Contents {
  kind: string;
  /** The title in the file's properties. */
  title?: string;
  text: string;
}

export const MAX_UNPACKED_BYTES = 500 * 1024 * 1024;

export function encrypted(): PageError {
  return new PageError("encrypted-document", "it is protected by a password");
}
