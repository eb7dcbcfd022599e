// How processes divide one host's concurrency and delay. Each reads the host's state, changes its own share by this
// rule, and writes the state back unless another has written first. Times are by the ledger's clock.
import { afterOverload, afterSuccess, type Allowance, type Demand } from "./host-throttle.ts";

/** After using its share for this long, a process goes to the back of the line. */
const TIME_SLICE_MS = 500;
/** A host that was overloaded longer ago than this gets the whole concurrency again. */
const CEILING_KEPT_MS = 10 * 60_000;

interface Share {
  /** The most that it may have in flight, which no other process takes until it has written a lower number. */
  slots: number;
  mayStart: boolean;
  wanted: number;
  /** What it wants while it may not start the requests that keep a delay. */
  wantedUnpaced: number;
  isPaced: boolean;
  /** Its place in the line. */
  since: number;
  usedAt?: number;
  until: number;
}

export interface HostState {
  shares: Record<string, Share>;
  lastStart?: { at: number; by: string };
  pausedUntil?: number;
  ceiling?: { slots: number; setAt: number };
}

export interface Moment {
  process: string;
  now: number;
  termMs: number;
}

/** `demand` counts only what is new since the process last wrote. */
export function divide(before: HostState, demand: Demand, moment: Moment): { state: HostState; allowance: Allowance } {
  const { process, now, termMs } = moment;
  const state = withEvents(withoutLapsed(before, now), demand, moment);
  const { [process]: earlier, ...others } = state.shares;
  const { concurrency, active, waiting, paced, isStarting } = demand;
  const usedAt = earlier?.usedAt ?? (demand.starts > 0 ? now : undefined);
  const isContested = Object.keys(others).length > 0;
  const keepsPlace = earlier && !(isContested && usedAt !== undefined && now - usedAt >= TIME_SLICE_MS);
  const own: Share = {
    slots: 0,
    mayStart: false,
    wanted: Math.min(concurrency, active + waiting),
    wantedUnpaced: Math.min(concurrency, active + waiting - paced),
    isPaced: paced > 0,
    since: keepsPlace ? earlier.since : now,
    usedAt: keepsPlace ? usedAt : undefined,
    until: earlier && earlier.until - now > termMs / 2 ? earlier.until : now + termMs,
  };

  const line = Object.entries({ ...others, [process]: own })
    .sort(([a, first], [b, second]) => first.since - second.since || (a < b ? -1 : 1))
    .map(([, share]) => share);
  const pacer = line.find(({ isPaced }) => isPaced);
  const limit = Math.min(concurrency, Math.floor(state.ceiling?.slots ?? Infinity));
  const wants = line.map((share) => (share === pacer ? share.wanted : share.wantedUnpaced));
  const free = Object.values(others).reduce((left, { slots }) => left - slots, limit);
  const slots = Math.max(0, Math.min(free, deal(limit, wants)[line.indexOf(own)] ?? 0));
  const mayStart = pacer === own && !Object.values(others).some((share) => share.mayStart);
  own.slots = Math.max(slots, active);
  own.mayStart = mayStart || isStarting;

  const { lastStart, pausedUntil = -Infinity } = state;
  const othersStartedAt = lastStart && lastStart.by !== process ? lastStart.at : -Infinity;
  return {
    state: { ...state, shares: own.wanted > 0 ? { ...state.shares, [process]: own } : others },
    allowance: { slots, mayStart, othersStartedAt, pausedUntil, validUntil: own.until },
  };
}

/** Hands out slots one at a time, round the line. */
function deal(slots: number, wants: number[]): number[] {
  const dealt = wants.map(() => 0);
  for (let round = 1; slots > 0 && wants.some((want) => want >= round); round++)
    for (const [place, want] of wants.entries()) if (want >= round && slots-- > 0) dealt[place] = round;
  return dealt;
}

function withoutLapsed(state: HostState, now: number): HostState {
  const all = Object.entries(state.shares);
  let { lastStart } = state;
  // It may have started a request at its last moment, and never told.
  for (const [, { until, mayStart }] of all)
    if (until < now && mayStart && until > (lastStart?.at ?? -Infinity)) lastStart = { at: until, by: "" };
  return { ...state, lastStart, shares: Object.fromEntries(all.filter(([, { until }]) => until >= now)) };
}

function withEvents(state: HostState, demand: Demand, { process, now }: Moment): HostState {
  let { lastStart, pausedUntil, ceiling } = state;
  if (demand.pacedAt > (lastStart?.at ?? -Infinity)) lastStart = { at: demand.pacedAt, by: process };
  if (demand.overloads > 0) pausedUntil = Math.max(pausedUntil ?? 0, demand.pausedUntil);
  for (let n = 0; ceiling && n < demand.successes; n++) ceiling = { ...ceiling, slots: afterSuccess(ceiling.slots) };
  if (ceiling && (ceiling.slots >= demand.concurrency || now - ceiling.setAt > CEILING_KEPT_MS)) ceiling = undefined;
  for (let n = 0; n < demand.overloads; n++)
    ceiling = { slots: afterOverload(ceiling?.slots ?? Infinity, demand.concurrency), setAt: now };
  return { ...state, lastStart, pausedUntil, ceiling };
}
