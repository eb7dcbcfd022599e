import { useState } from "preact/hooks";
import type { RuleDocument } from "../../services/tasks/schemas.ts";
import { ApiError, path, send } from "../lib/api.ts";
import { queryString } from "../lib/location.ts";
import { type Draft, keepDraft, readDraft } from "./drafts.ts";

export interface OpenRule {
  file: string;
  text: string;
  /** The file as the server has it. */
  saved: RuleDocument | undefined;
  isChanged: boolean;
  /** Someone else has saved the file since this text was taken from it. */
  isInConflict: boolean;
  edit: (text: string) => void;
  /** Gives the saved file. With `overwrite`, it replaces whatever is there. */
  save: (overwrite?: boolean) => Promise<RuleDocument>;
  discard: () => Promise<void>;
  remove: () => Promise<void>;
}

const addressOf = (file: string, revision?: string): string => path`rules/file` + queryString({ name: file, revision });

/** Gives nothing for a file that is only a draft. */
export async function readRuleFile(file: string): Promise<RuleDocument | undefined> {
  const draft = readDraft(file);
  if (draft && draft.revision === undefined) return undefined;
  return send<RuleDocument>("GET", addressOf(file)).catch((error: unknown) => {
    if (draft && error instanceof ApiError && error.status === 404) return undefined;
    throw error;
  });
}

export function useRuleFile(file: string, opened: RuleDocument | undefined): OpenRule {
  const [saved, setSaved] = useState(opened);
  const [draft, setDraft] = useState(() => readDraft(file));
  const [isRefused, setRefused] = useState(false);
  // The editor has only one kind of line end. The file gets its own back.
  const savedText = saved?.text.replaceAll("\r\n", "\n");
  const text = draft?.text ?? savedText ?? "";
  const revision = draft ? draft.revision : saved?.revision;
  const change = (next: Draft | undefined): void => {
    setDraft(next);
    keepDraft(file, next);
  };
  const settle = (document: RuleDocument): void => {
    setSaved(document);
    setRefused(false);
  };

  const noteRefusal = (error: unknown): never => {
    setRefused(error instanceof ApiError && error.status === 409);
    throw error;
  };

  async function save(overwrite = false): Promise<RuleDocument> {
    // Even with nothing to save: what is then run must be what is shown, and not someone else's edit or an older version.
    const content = saved?.text.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
    const replaced = overwrite ? (await send<RuleDocument>("GET", addressOf(file))).revision : saved && revision;
    const sending = replaced
      ? send<RuleDocument>("PUT", addressOf(file), { text: content, revision: replaced })
      : send<RuleDocument>("POST", path`rules`, { name: file, text: content });
    const document = await sending.catch(noteRefusal);
    // What was typed while it was being saved is the next draft.
    const since = readDraft(file)?.text ?? text;
    change(since === text ? undefined : { text: since, revision: document.revision });
    settle(document);
    return document;
  }

  return {
    file,
    text,
    saved,
    isChanged: draft !== undefined,
    isInConflict: isRefused || (saved !== undefined && revision !== saved.revision),
    edit: (next) => change(next === savedText ? undefined : { text: next, revision }),
    save,
    async discard() {
      settle(await send<RuleDocument>("GET", addressOf(file)));
      change(undefined);
    },
    async remove() {
      if (saved) await send("DELETE", addressOf(file, revision)).catch(noteRefusal);
      change(undefined);
    },
  };
}
