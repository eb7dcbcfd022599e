import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Value } from "../../engine/values.ts";
import type { Edit, Field, ReviewDetail } from "../../services/review/types.ts";
import { ApiError, get, path, send } from "../lib/api.ts";
import { type Drafts, useDrafts, useLeaveWarning } from "../lib/drafts.ts";
import { t } from "../lib/text.ts";
import { toast } from "../ui/toasts.tsx";
import {
  asTyped,
  type Changes,
  conflictsOf,
  draftNameOf,
  hasAny,
  NO_CHANGES,
  rebased,
  slipsIn,
  withCuts,
  without,
  withTyped,
} from "./changes.ts";

/** How often a save is put on top of someone else's before it gives up. */
const MOST_ATTEMPTS = 3;

const countCuts = ({ cut }: Changes): number => Object.values(cut).flat().length;

/** A record, with the changes to it that are not saved yet. They leave the browser's storage only once they are. */
export class OpenRecord {
  changes: Changes;
  /** Why the last save failed, unless one field is to blame. */
  failure: string | undefined;
  /** False while the changes would not outlast the page. */
  isKept = true;
  #refusals: Record<string, string> = {};
  #saving: Promise<unknown> = Promise.resolve();
  /** How often a version that someone else made has come in. */
  #merges = 0;

  constructor(
    public detail: ReviewDetail,
    private readonly drafts: Drafts<Changes>,
    private readonly onChange: (record: OpenRecord) => void,
  ) {
    this.changes = rebased(drafts.read(draftNameOf(detail)) ?? NO_CHANGES, detail.fields);
    if (!this.isChanged) drafts.keep(draftNameOf(detail), undefined);
  }

  get isChanged(): boolean {
    return hasAny(this.changes);
  }

  /** The fields that someone else has changed too. */
  get conflicts(): string[] {
    return conflictsOf(this.changes, this.detail.fields);
  }

  /** Why a field's value is refused, by field. */
  get problems(): Record<string, string> {
    return { ...this.#refusals, ...slipsIn(this.changes, this.detail.fields) };
  }

  type(name: string, value: Value): void {
    this.#refusals = Object.fromEntries(Object.entries(this.#refusals).filter(([other]) => other !== name));
    this.#put(withTyped(this.changes, this.#field(name), value));
  }

  toggleCut(name: string, number: number): void {
    const before = this.changes.cut[name] ?? [];
    const numbers = before.includes(number) ? before.filter((other) => other !== number) : [...before, number];
    this.#put(withCuts(this.changes, this.#field(name), numbers));
  }

  settle(name: string, winner: "mine" | "theirs"): void {
    const rest = without(this.changes, name);
    this.failure = undefined;
    this.#put(winner === "mine" ? withTyped(rest, this.#field(name), this.changes.set[name] ?? null) : rest);
  }

  discard(): void {
    [this.#refusals, this.failure] = [{}, undefined];
    this.#put(NO_CHANGES);
  }

  /** Puts the changes on top of the version that the server has. */
  async reload(): Promise<void> {
    this.detail = await get<ReviewDetail>(path`review/${this.detail.id}`);
    this.#merges++;
    this.#put(rebased(this.changes, this.detail.fields));
  }

  /** Saves the changes, and with them some more. Gives the record as it is then. Saves take turns. */
  save(more?: Edit): Promise<ReviewDetail> {
    const saved = this.#saving.then(() => this.#saveNow(more));
    this.#saving = saved.catch((error: unknown) => {
      const { field, message } = error as ApiError;
      if (field !== undefined) this.#refusals[field] = message;
      this.failure = message;
      this.onChange(this);
    });
    return saved;
  }

  /** For an approval, which must not take in what this person has not seen. */
  async saveAsSeen(): Promise<ReviewDetail> {
    const merges = this.#merges;
    const detail = await this.save();
    if (this.#merges === merges) return detail;
    throw new Error(
      t(
        "Your edits are saved, but someone else has changed this record too. Look at it again before you approve it.",
        "你的修改已保存，但其他人也修改了这条记录。请再看一遍，然后通过。",
      ),
    );
  }

  /** For a rejection, which edits that cannot be saved must not hold up. */
  async saveIfPossible(): Promise<ReviewDetail> {
    return this.detail.status === "pending" ? this.save().catch(() => this.detail) : this.detail;
  }

  async #saveNow(more: Edit | undefined, attempt = 1): Promise<ReviewDetail> {
    const sent = this.changes;
    if (!more && !hasAny(sent)) return this.detail;
    this.#refuseUnsound();
    const { id, version } = this.detail;
    try {
      this.detail = await send<ReviewDetail>("PATCH", path`review/${id}`, {
        version,
        set: sent.set,
        cut: sent.cut,
        ...more,
      });
    } catch (error) {
      if (!(error instanceof ApiError) || error.status !== 409) throw error;
      const restored = (): string[] => (more?.reset ?? []).map((name) => asTyped(this.#field(name).value));
      const before = restored();
      await this.reload();
      // Restoring a field would undo what someone else has just put there.
      if (restored().some((value, index) => value !== before[index])) throw error;
      if (this.detail.status !== "pending" || attempt === MOST_ATTEMPTS) throw error;
      if (countCuts(this.changes) < countCuts(sent))
        toast(
          t("Someone else has cut or reworded a block that you marked.", "你标记的段落已被其他人删去或改写。"),
          "bad",
        );
      return this.#saveNow(more, attempt + 1);
    }
    [this.#refusals, this.failure] = [{}, undefined];
    this.#put(this.#madeSince(sent));
    return this.detail;
  }

  #refuseUnsound(): void {
    const [slips, conflicts] = [
      Object.keys(slipsIn(this.changes, this.detail.fields)).join(", "),
      this.conflicts.join(", "),
    ];
    if (slips) throw new Error(t(`Correct ${slips} first.`, `请先改正 ${slips}。`));
    if (conflicts)
      throw new Error(
        t(
          `Someone else has changed ${conflicts} too. Choose which to keep.`,
          `其他人也修改了 ${conflicts}，请选择保留哪一个。`,
        ),
      );
  }

  /** What the person has changed while a save was on its way, on top of what it saved. */
  #madeSince(sent: Changes): Changes {
    let rest = this.changes;
    for (const [name, seen] of Object.entries(sent.seen)) {
      const [field, typed] = [this.#field(name), rest.set[name]];
      const cuts = rest.cut[name]?.filter((number) => !sent.cut[name]?.includes(number)) ?? [];
      rest = withCuts(rest, { ...field, ...seen }, cuts);
      if (typed !== undefined && typed !== sent.set[name]) rest = withTyped(rest, field, typed);
    }
    return rebased(rest, this.detail.fields);
  }

  #field(name: string): Field {
    return this.detail.fields.find((field) => field.name === name) as Field;
  }

  #put(changes: Changes): void {
    this.changes = changes;
    this.isKept = this.drafts.keep(draftNameOf(this.detail), hasAny(changes) ? changes : undefined);
    this.onChange(this);
  }
}

/** `onChange` is told when the record is at another version, or has got or lost its draft. */
export function useOpenRecord(opened: ReviewDetail, onChange: (detail: ReviewDetail) => void): OpenRecord {
  const [, redraw] = useState({});
  const drafts = useDrafts<Changes>();
  const latest = useRef({ onChange, told: "" }).current;
  latest.onChange = onChange;
  const [record] = useState(
    () =>
      new OpenRecord(opened, drafts, ({ detail, isChanged }) => {
        redraw({});
        const news = `${detail.version} ${isChanged}`;
        if (news !== latest.told) latest.onChange(detail);
        latest.told = news;
      }),
  );

  useLeaveWarning(() => record.isChanged && !record.isKept);
  useLayoutEffect(() => {
    return () => {
      // Going on to another record saves this one.
      const { title, status } = record.detail;
      if (status !== "pending") return;
      record.save().catch((error: unknown) => {
        const kept = t(`“${title}” is not saved, but your edits are kept. `, `“${title}”未能保存，你的修改仍然保留。`);
        toast(kept + (error as Error).message, "bad");
      });
    };
  }, []);
  return record;
}
