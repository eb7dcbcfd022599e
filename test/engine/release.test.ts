import { expect, test } from "vitest";
import { release } from "../../engine/release.ts";

test.each([
  ["a large buffer is emptied", Buffer.alloc(100_000), 0],
  ["a part of one is left, since others use the rest", Buffer.alloc(100_000).subarray(1), 99_999],
  ["a pooled buffer is left", Buffer.from("small"), 5],
  ["shared memory is left", new Uint8Array(new SharedArrayBuffer(100_000)), 100_000],
])("%s", (_, bytes, length) => {
  release(bytes);
  expect(bytes.length).toBe(length);
});
