import type { ReviewItem } from "../../services/review/types.ts";
import { useStateOf } from "../lib/state.ts";

interface Ticks {
  /** Those that are still shown, each as it was when it was ticked. */
  ticked: ReviewItem[];
  tick: (ids: number[]) => void;
  /** A version that this person has made, or has seen open, takes the place of the one that they ticked. */
  renew: (item: ReviewItem) => void;
}

/** Ticks belong to one page of one list. */
export function useTicks(list: string, shown: ReviewItem[]): Ticks {
  const [held, hold] = useStateOf<ReviewItem[]>(list, []);
  const ticked = held.filter(({ id }) => shown.some((item) => item.id === id));
  return {
    ticked,
    tick: (ids) => hold(ids.flatMap((wanted) => [...ticked, ...shown].find(({ id }) => id === wanted) ?? [])),
    renew: (item) => hold(held.map((each) => (each.id === item.id ? item : each))),
  };
}
