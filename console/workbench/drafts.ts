/**
 * Text that is not saved yet. Neither a reload nor an ended session loses it. Unlike other drafts it ends with the tab,
 * since a rule may hold passwords.
 */
export interface Draft {
  text: string;
  /** Of the file that it began from. None for a new file. */
  revision?: string;
}

const PREFIX = "sluicebox:draft:1:";

export function readDraft(file: string): Draft | undefined {
  return (JSON.parse(sessionStorage.getItem(PREFIX + file) ?? "null") as Draft | null) ?? undefined;
}

export function keepDraft(file: string, draft: Draft | undefined): void {
  if (draft) sessionStorage.setItem(PREFIX + file, JSON.stringify(draft));
  else sessionStorage.removeItem(PREFIX + file);
}

export function draftedFiles(): string[] {
  return Object.keys(sessionStorage).flatMap((key) => (key.startsWith(PREFIX) ? key.slice(PREFIX.length) : []));
}
