// What the engine and its workers say to each other about how a page looks.

/** A page apart from its words. */
export type Look = {
  kind: "markup" | "object" | "array" | "text" | "blank";
  /** Hashes of its first elements, or members of JSON. An odd one has a class, an id or a value of its own. */
  parts: number[];
  /** Those of them that occur once, as the parts of a frame do and the rows of a list do not. */
  singles: number[];
  /** It has little text and few links. */
  isSparse: boolean;
  /** Of its text and its values, without the times and serial numbers in them. A long page has none. */
  digest?: string;
};

/** Which pages a worker is to describe: those that lack one of these traits. */
export interface LookWish {
  /** For those that it is enough to describe if they are sparse. */
  common: string[];
  usual: string[];
  /** Every page is wanted, as a sample. */
  isSampling: boolean;
}
