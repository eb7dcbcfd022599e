// MinHash sketches (Broder, 1997), which tell how much two texts share without keeping either.
import { fold } from "../../search/text/fold.ts";

const HASHES = 128;
const BANDS = 24;
/** Shorter texts are alike too often by chance. A word weighs 2, and a Chinese character 1. */
const LEAST_WEIGHT = 60;
/** Three words, or six characters. */
const SHINGLE_WEIGHT = 6;
const MAX_CHARACTERS = 40_000;
const UNSPACED = String.raw`\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}`;
const TOKEN = new RegExp(String.raw`([${UNSPACED}])|(?:(?![${UNSPACED}])[\p{L}\p{N}])+`, "gu");
const SEEDS = Uint32Array.from({ length: HASHES }, (_, index) => mix(index + 1));

/** Two texts from this similarity on are near-duplicates. */
export const NEAR = 0.55;

/** The number of distinct shingles, and then the least of each hash over them. It is stored, so it must not change. */
export type Sketch = Uint32Array;

/** MurmurHash3's finaliser. */
function mix(value: number): number {
  let hash = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) >>> 0;
}

function shinglesOf(text: string): Set<number> {
  const tokens = Array.from(fold(text.slice(0, MAX_CHARACTERS)).matchAll(TOKEN), ([token, character]) => {
    let hash = 0x811c9dc5;
    for (let at = 0; at < token.length; at++) hash = Math.imul(hash ^ token.charCodeAt(at), 0x01000193);
    return { hash, weight: character ? 1 : 2 };
  });
  const shingles = new Set<number>();
  if (tokens.reduce((total, { weight }) => total + weight, 0) < LEAST_WEIGHT) return shingles;
  for (let start = 0; start < tokens.length; start++) {
    let [hash, weight] = [0, 0];
    for (let at = start, token; weight < SHINGLE_WEIGHT && (token = tokens[at]); at++) {
      hash = mix(hash + token.hash);
      weight += token.weight;
    }
    if (weight >= SHINGLE_WEIGHT) shingles.add(hash | 0);
  }
  return shingles;
}

/** Case, width, punctuation and traditional characters make no difference. A short text has no sketch. */
export function sketchOf(text: string): Sketch | undefined {
  const shingles = Int32Array.from(shinglesOf(text));
  if (shingles.length === 0) return undefined;
  const sketch = new Uint32Array(HASHES + 1);
  sketch[0] = shingles.length;
  for (const [index, seed] of SEEDS.entries()) {
    let least = 0xffffffff;
    for (const shingle of shingles) least = Math.min(least, mix(shingle ^ seed));
    sketch[index + 1] = least;
  }
  return sketch;
}

/** The share of the shorter text that the longer has too, since a reprint is often cut short or framed. */
export function similarity(a: Sketch, b: Sketch): number {
  let same = 0;
  for (let index = 1; index <= HASHES; index++) if (a[index] === b[index]) same++;
  const [jaccard, sizeA = 0, sizeB = 0] = [same / HASHES, a[0], b[0]];
  const shared = (jaccard * (sizeA + sizeB)) / (1 + jaccard);
  // A text that is only quoted in a far longer one is another story.
  return Math.min(1, shared / Math.max(Math.min(sizeA, sizeB), Math.max(sizeA, sizeB) / 2));
}

/** Numbers of which two near-duplicates very likely share one, and other texts hardly ever. Each fits a double. */
export function bandsOf(sketch: Sketch): number[] {
  return Array.from({ length: BANDS }, (_, band) => {
    const [first = 0, second = 0] = sketch.subarray(1 + band * 2);
    return mix(first + band) * 2 ** 20 + (mix(second) >>> 12);
  });
}

export function packSketch(sketch: Sketch): string {
  const bytes = Buffer.alloc(sketch.byteLength);
  for (const [index, value] of sketch.entries()) bytes.writeUInt32LE(value, index * 4);
  return bytes.toString("base64");
}

export function unpackSketch(text: string): Sketch {
  const bytes = Buffer.from(text, "base64");
  return Uint32Array.from({ length: bytes.length / 4 }, (_, index) => bytes.readUInt32LE(index * 4));
}
