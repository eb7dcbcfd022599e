import { expect, test } from "vitest";
import { rulingOn } from "../../../services/review/fate.ts";

// The block is under review, or only held for drift in a run that is broken or sound.
const SETTINGS = {
  review: { reason: "review", isReviewed: true },
  broken: { reason: "drift", isReviewed: false },
  sound: { reason: undefined, isReviewed: false },
};

test.each([
  ["review", "unknown", "other", "waiting queue"],
  ["review", "unknown", "published", "free"],
  ["review", "pending", "same", "waiting"],
  ["review", "pending", "other", "waiting queue"],
  ["review", "pending", "published", "free withdraw"],
  ["review", "pending edited", "published", "waiting queue"],
  ["review", "approved", "same", "published"],
  ["review", "approved", "published", "waiting queue"],
  ["review", "published edited", "same", "published"],
  ["review", "published edited", "other", "waiting queue"],
  ["review", "rejected", "other", "rejected"],
  ["review", "dropped", "other", "rejected"],
  ["review", "withdrawn", "same", "waiting queue"],
  ["broken", "unknown", "other", "waiting queue"],
  ["broken", "unknown", "published", "free"],
  ["broken", "rejected", "same", "rejected"],
  ["broken", "rejected", "other", "waiting queue"],
  ["sound", "unknown", "other", "free"],
  ["sound", "pending", "same", "free withdraw"],
  ["sound", "pending edited", "same", "waiting"],
  ["sound", "published", "other", "free withdraw"],
  ["sound", "published edited", "other", "waiting queue"],
  ["sound", "rejected edited", "other", "free withdraw"],
])("%s: a record that is %s, met in the %s version, is %s", (setting, known, version, expected) => {
  const [status, edited] = known.split(" ");
  const item = status === "unknown" ? undefined : { status, digest: "same", is_edited: edited ? 1 : 0 };
  const { fate, step = "" } = rulingOn({
    item,
    digest: version,
    isPublished: version === "published",
    ...SETTINGS[setting],
  });
  expect(`${fate} ${step}`.trim()).toBe(expected);
});
