import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Edit, ReviewDetail } from "../../services/review/types.ts";
import { ApiError, get, path, send } from "../lib/api.ts";
import { attempt } from "../ui/toasts.tsx";

type Changes = Required<Pick<Edit, "set" | "cut">>;

/** A record, with the changes to it that are not saved yet. */
export interface OpenRecord {
  detail: ReviewDetail;
  changes: Changes;
  isChanged: boolean;
  /** Saving was refused, since someone else has changed the record. */
  isInConflict: boolean;
  change: (changes: Changes) => void;
  /** Saves the changes, and with them some more. Gives the record as it is then. */
  save: (more?: Edit) => Promise<ReviewDetail>;
  /** Typed values stay on top of the new version. Cuts go, since its blocks may be others. */
  reload: () => Promise<void>;
}

const NONE: Changes = { set: {}, cut: {} };
const hasAny = ({ set, cut }: Changes): boolean => Object.keys(set).length > 0 || Object.values(cut).flat().length > 0;

export function useOpenRecord(opened: ReviewDetail, onSave: () => void): OpenRecord {
  const [, redraw] = useState({});
  // Not state: saves follow one another, and each must see what the one before has left.
  const record = useRef({
    detail: opened,
    changes: NONE,
    isInConflict: false,
    saving: Promise.resolve(opened),
  }).current;
  const update = (next: Partial<typeof record>): void => redraw({ ...Object.assign(record, next) });
  const address = path`review/${opened.id}`;

  async function saveNow(more: Edit | undefined): Promise<ReviewDetail> {
    const {
      changes,
      detail: { version },
    } = record;
    if (!more && !hasAny(changes)) return record.detail;
    const cut = Object.fromEntries(Object.entries(changes.cut).filter(([, numbers]) => numbers.length > 0));
    const detail = await send<ReviewDetail>("PATCH", address, { version, set: changes.set, cut, ...more }).catch(
      (error: unknown) => {
        update({ isInConflict: error instanceof ApiError && error.status === 409 });
        throw error;
      },
    );
    const typedSince = Object.entries(record.changes.set).filter(([name, value]) => value !== changes.set[name]);
    update({ detail, changes: { set: Object.fromEntries(typedSince), cut: {} }, isInConflict: false });
    onSave();
    return detail;
  }
  const save = (more?: Edit): Promise<ReviewDetail> =>
    (record.saving = record.saving.then(
      () => saveNow(more),
      () => saveNow(more),
    ));

  useLayoutEffect(() => {
    const warn = (event: Event): void => void (hasAny(record.changes) && event.preventDefault());
    addEventListener("beforeunload", warn);
    return () => {
      removeEventListener("beforeunload", warn);
      // Going on to another record saves this one.
      void attempt(save);
    };
  }, []);

  return {
    ...record,
    isChanged: hasAny(record.changes),
    change: (changes) => update({ changes }),
    save,
    reload: async () =>
      update({
        detail: await get<ReviewDetail>(address),
        changes: { ...record.changes, cut: {} },
        isInConflict: false,
      }),
  };
}
