import type { FilterPlan } from "../../rdf/plan.ts";
import type { Changes, RunState } from "../contracts/run-store.ts";
import type { Drift } from "../contracts/run-summary.ts";
import { PROFILES_SPACE } from "../drift/memory.ts";
import { memoize } from "../lazy.ts";
import type { Journal } from "../publish/journal.ts";
import type { Topology } from "../read/topology.ts";
import type { PageWork } from "../schedule/work.ts";
import { digestOf } from "../values.ts";
import { hostOf } from "../web/address.ts";
import { Aliases } from "./aliases.ts";
import type { LookWish } from "./look.ts";
import type { PageSummary } from "./summary.ts";
import { allTraits } from "./traits.ts";
import { emptyProfile, faded, judge, learn, type Profile, SAMPLES, wishOf, withTraits } from "./profile.ts";

const MOST_PROFILES = 200;
const SEVERAL = 3;
/** With no earlier run to go by, a page that is more common than this is just one of the filter's kinds of page. */
const MOST_OF_FIRST_RUN = 1 / 3;

/** `unsure`: it can be told only from pages that the run has yet to read. */
export type Finding =
  { kind: "ordinary" } | { kind: "unsure"; changes: Partial<Changes> } | { kind: "suspect"; reason: string };

interface Watched {
  key: string;
  filters: FilterPlan[];
  traits: string[];
  profile: Profile;
  hasPast: boolean;
  /** How many more pages this run takes as samples. */
  wanted: number;
  /** The digests of the unsure pages that the profile has counted. */
  counted: Set<string>;
  aliases: Aliases;
}

/** Learns what each filter's pages are like on each host, and finds those that are not. */
export class SuspectWatch {
  readonly #watched = new Map<string, Watched>();
  /** How many addresses gave each of the pages that several did. */
  readonly #repeats = new Map<string, number>();

  /** By filters. Like the repeats, they are counted over all hosts. */
  readonly #aliasesOf = memoize(() => new Aliases());

  private constructor(
    private readonly state: RunState,
    private readonly journal: Journal,
    private readonly topology: Topology,
    private readonly past: Record<string, Profile | undefined>,
  ) {}

  static async open(state: RunState, journal: Journal, topology: Topology): Promise<SuspectWatch> {
    return new SuspectWatch(state, journal, topology, (await state.recall(PROFILES_SPACE)) as Record<string, Profile>);
  }

  wishFor(work: PageWork): LookWish | undefined {
    const watched = this.#watchedFor(work);
    return watched && wishOf(watched.profile, watched.traits, watched.wanted > 0);
  }

  /** Once the page has waited, or where no other can come before it, `isLastCall` asks for an answer. */
  async examine(work: PageWork, page: PageSummary, isLastCall: boolean): Promise<Finding> {
    const watched = this.#watchedFor(work);
    const { traits } = page;
    if (!watched || !traits) return { kind: "ordinary" };
    const { profile, filters, counted } = watched;
    const { look } = page;
    const isCounted = look !== undefined && counted.has(look.digest ?? page.url);
    const isList = filters.some(({ rows }) => rows) || work.series !== undefined;
    // <follow> meets files of every kind, and pages that are nothing but the way to others.
    const isHub = page.links >= (work.depth === 0 ? 1 : SEVERAL);
    const isJudged = look && (!filters[0]?.follow || (look.kind === "markup" && !(isHub && look.isSparse)));
    const verdict = isJudged ? judge(profile, watched.traits, { traits, look, isList }, isCounted) : undefined;
    if (verdict?.kind === "unlike")
      return { kind: "suspect", reason: `${lacks(verdict.lacks)} and looks unlike the filter's other pages` };
    if (look && verdict && verdict.kind !== "ordinary" && !isLastCall) {
      counted.add(look.digest ?? page.url);
      if (!isCounted) this.#learn(watched, traits, page);
      // Under <follow> one page often has several addresses, which differ in their queries or lead to one.
      const id = digestOf(filters[0]?.follow ? page.url.replace(/[?#].*/, "") : [work.url, work.token]);
      return {
        kind: "unsure",
        changes: { barrierRows: look.digest ? [{ barrier: barrierOf(look.digest), id, row: "" }] : [] },
      };
    }
    const repeats = verdict?.kind === "repeated" ? await this.#addressesOf(look?.digest ?? "") : 0;
    if (
      verdict?.kind === "repeated" &&
      repeats >= Math.max(SEVERAL, 2 * watched.aliases.usual) &&
      (watched.hasPast || repeats <= MOST_OF_FIRST_RUN * (profile.pages - 1 + repeats))
    )
      return { kind: "suspect", reason: `${lacks(verdict.lacks)} and ${repeats} addresses give the same page` };
    // Pages that are the same and ordinary each count, so that the next run knows how common they are.
    if (!isCounted || repeats >= SEVERAL) this.#learn(watched, traits, page);
    return { kind: "ordinary" };
  }

  /** The profiles of this run, in place of those that it began with. Pages that have drifted do not become normal. */
  memory(drift: Drift[]): Changes["memory"] {
    const valueOf = ({ key, filters, profile }: Watched): Profile => {
      const hasDrifted = filters.some(({ id }) => drift.some(({ filter }) => filter === id));
      return (hasDrifted ? this.past[key] : undefined) ?? faded(profile);
    };
    const used = new Set([...this.#watched.values()].map(({ key }) => key));
    const stale = Object.keys(this.past).filter((key) => !used.has(key));
    const dropped = stale.slice(0, Math.max(0, stale.length + this.#watched.size - MOST_PROFILES));
    return [
      ...dropped.map((key) => ({ space: PROFILES_SPACE, key, value: null })),
      ...[...this.#watched.values()].map((watched) => ({
        space: PROFILES_SPACE,
        key: watched.key,
        value: valueOf(watched),
      })),
    ];
  }

  #learn(watched: Watched, traits: string[], { look, fingerprint }: PageSummary): void {
    if (traits.length === watched.traits.length) watched.aliases.note(fingerprint);
    const isFuller = watched.profile.samples.every((sample) => sample.traits.length < traits.length);
    const isSample = look !== undefined && traits.length > 0 && (watched.wanted > 0 || isFuller);
    learn(watched.profile, traits, isSample ? look : undefined);
    if (isSample) watched.wanted--;
    // A run that is resumed goes on from what was stored.
    const { key, profile } = watched;
    if (isSample || Number.isInteger(Math.log2(profile.pages)))
      this.journal.add({ memory: [{ space: PROFILES_SPACE, key, value: faded(profile) }] });
  }

  async #addressesOf(digest: string): Promise<number> {
    const count = this.#repeats.get(digest) ?? (await this.state.barrierRows(barrierOf(digest))).length;
    if (count >= SEVERAL) this.#repeats.set(digest, count);
    return count;
  }

  /** Only what a site sends as a page can be a notice, and a page that a class asked for may be anything. */
  #watchedFor({ filters: ids, url, via }: PageWork): Watched | undefined {
    const host = hostOf(url);
    if (!host || via === "download" || via === "class") return undefined;
    const name = `${ids.join()} ${host}`;
    if (this.#watched.has(name) || this.#watched.size >= MOST_PROFILES) return this.#watched.get(name);
    const filters = ids.map((id) => this.topology.filter(id));
    const key = digestOf([name, filters.map(({ rows, class: plugin }) => [rows, plugin?.name])]);
    const traits = allTraits(filters);
    const watched = {
      key,
      filters,
      traits,
      profile: withTraits(structuredClone(this.past[key]) ?? emptyProfile(), traits),
      hasPast: key in this.past,
      wanted: SAMPLES,
      counted: new Set<string>(),
      aliases: this.#aliasesOf(ids.join()),
    };
    this.#watched.set(name, watched);
    return watched;
  }
}

const barrierOf = (digest: string): string => `same page ${digest}`;

const lacks = (trait: string): string =>
  trait.includes(".") ? `it has no value for key "${trait}"` : "it has no rows";
