// Tells a captcha, a rate notice or a maintenance page from the pages that a filter reads. It knows no words.
import type { Look, LookWish } from "./look.ts";

type Sample = Pick<Look, "kind" | "parts" | "singles"> & { traits: string[] };

/** What is known of the pages that some filters read on one host. */
export type Profile = {
  /** Pages that are the same count once, so that a flood of one notice never becomes what is usual. */
  pages: number;
  /** By trait, the pages that have it. */
  having: Record<string, number>;
  /** The oldest first. */
  samples: Sample[];
};

export interface Sighting {
  traits: string[];
  look: Look;
  /** Its filter has `<rows>`, and a list may well be empty. */
  isList: boolean;
}

/** `repeated`: it is suspect if other addresses give the same page. `early`: too few pages are known yet. */
export type Verdict = { kind: "ordinary" | "early" } | { kind: "unlike" | "repeated"; lacks: string };

export const SAMPLES = 8;
const LEAST_PAGES = 5;
const PAGES_REMEMBERED = 50;
/** The shares of pages with a trait, from which its lack counts against a page that is unlike them, or that repeats. */
const [COMMON, USUAL] = [0.5, 0.85];
const IN_FRAME = 0.75;
const MOST_OF_FRAME = 0.3;
/** One class such as `container` may be chance. Two of the frame's own classes or files make a page the site's. */
const OWN_PARTS_OF_SITE = 2;
const LEAST_FRAME_OF_LIST = 3;

export const emptyProfile = (): Profile => ({ pages: 0, having: {}, samples: [] });

/** `traits` are all that the filters can find. While few pages are known, the lack of any of them may matter. */
export function wishOf({ pages, having }: Profile, traits: string[], isSampling: boolean): LookWish {
  const from = (share: number): string[] =>
    traits.filter((trait) => pages < LEAST_PAGES || (having[trait] ?? 0) >= share * pages);
  return { common: from(COMMON), usual: from(USUAL), isSampling };
}

export function learn(profile: Profile, traits: string[], look?: Look): void {
  profile.pages++;
  for (const trait of traits) profile.having[trait] = (profile.having[trait] ?? 0) + 1;
  if (!look || traits.length === 0) return;
  const { samples } = profile;
  samples.push({ traits, kind: look.kind, parts: look.parts, singles: look.singles });
  if (samples.length <= SAMPLES) return;
  const fewest = Math.min(...samples.map((sample) => sample.traits.length));
  // A page with half of what the others have is the first to go. Among the rest, age decides.
  const isPoor = fewest * 2 <= Math.max(...samples.map((sample) => sample.traits.length));
  samples.splice(isPoor ? samples.findIndex((sample) => sample.traits.length === fewest) : 0, 1);
}

/** Earlier runs count as this many pages at most, so that the profile follows a site as it changes. */
export function faded({ pages, having, samples }: Profile, most = PAGES_REMEMBERED): Profile {
  const scale = Math.min(1, most / pages);
  const scaled = Object.entries(having).map(([trait, count]): [string, number] => [trait, count * scale]);
  return { pages: pages * scale, having: Object.fromEntries(scaled), samples };
}

/** Earlier runs never looked for a new key, so they must not outvote the pages of this one that have it. */
export function withTraits(profile: Profile, traits: string[]): Profile {
  if (traits.every((trait) => trait in profile.having)) return profile;
  const { having, ...rest } = faded(profile, LEAST_PAGES);
  return { ...rest, having: { ...Object.fromEntries(traits.map((trait) => [trait, 0])), ...having } };
}

/** `isCounted` says that the page, or one that is the same, is among those of the profile. */
export function judge(profile: Profile, all: string[], sighting: Sighting, isCounted: boolean): Verdict {
  const { traits, look, isList } = sighting;
  const others = profile.pages - Number(isCounted);
  const lacking = all.filter((trait) => !traits.includes(trait));
  const lacks = (share: number): string[] =>
    lacking.filter((trait) => others > 0 && (profile.having[trait] ?? 0) >= share * others);
  const having = (trait = ""): Sample[] => profile.samples.filter((sample) => sample.traits.includes(trait));
  const [common, usual] = [lacks(COMMON).find((trait) => having(trait).length > 0), lacks(USUAL)[0]];
  const models = having(common);
  if (common !== undefined && isUnlike(look, models, isList)) return { kind: "unlike", lacks: common };
  // Every empty list is the same page, and so is every answer of an API that has only nulls.
  const mayRepeat = !isList && look.digest !== undefined && (look.kind === "markup" || hasNewParts(look, models));
  if (usual !== undefined && mayRepeat) return { kind: "repeated", lacks: usual };
  return { kind: lacking.length > 0 && others < LEAST_PAGES ? "early" : "ordinary" };
}

function isUnlike(look: Look, models: Sample[], isList: boolean): boolean {
  const isOfKind = (...kinds: Look["kind"][]): boolean => models.every(({ kind }) => kinds.includes(kind));
  if (look.kind === "markup" && isOfKind("object", "array")) return true;
  if (!look.isSparse) return false;
  if (look.kind === "object" && look.parts.length > 0 && isOfKind("array")) return true;
  const frame = sharedBy(models.map(({ parts }) => parts));
  // A list that is sent as a bare fragment has no frame for its empty last page to keep.
  if (isList ? sharedBy(models.map(({ singles }) => singles)).length < LEAST_FRAME_OF_LIST : frame.length < 2)
    return false;
  const kept = frame.filter((part) => look.parts.includes(part));
  const isOwn = (part: number): boolean => part % 2 === 1;
  const keepsFrame = kept.length > MOST_OF_FRAME * frame.length || kept.filter(isOwn).length >= OWN_PARTS_OF_SITE;
  // A bare page, or JSON, may have lost most of its parts just for being empty.
  const hasLostFrame =
    isOfKind("markup") && (look.parts.length === 0 || frame.filter(isOwn).length > OWN_PARTS_OF_SITE);
  return !keepsFrame && (hasLostFrame || hasNewParts(look, models));
}

function hasNewParts({ parts }: Look, models: Sample[]): boolean {
  return parts.some((part) => !models.some((model) => model.parts.includes(part)));
}

function sharedBy(lists: number[][]): number[] {
  const counts = new Map<number, number>();
  for (const part of lists.flat()) counts.set(part, (counts.get(part) ?? 0) + 1);
  return [...counts].flatMap(([part, count]) => (count >= IN_FRAME * lists.length ? part : []));
}
