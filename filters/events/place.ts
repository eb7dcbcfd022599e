/** A text that may be a place. */
export interface Place {
  text: string;
  /** How much speaks for it: see `STATED`, `LIKELY` and `POSSIBLE`. */
  score: number;
}

/** A text near an event that may be its place. The candidates of one slot play the same part in a list's records. */
export interface Candidate extends Place {
  slot?: string;
}

/** The place that the page alone gives an event, and the texts that it was chosen from. */
export interface PlaceChoice {
  place?: Candidate;
  candidates?: Candidate[];
}

/** It has a label. */
export const LABELLED = 3;
/** The page says that it is a place, by a class name, an icon or a preposition. */
export const STATED = 2;
/** It reads like one: a venue word or an address. */
export const LIKELY = 1;
/** It is a name, and nothing says of what. */
export const POSSIBLE = 0.3;
