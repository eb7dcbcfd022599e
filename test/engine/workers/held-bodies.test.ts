import { closeSync } from "node:fs";
import { expect, test } from "vitest";
import { release } from "../../../engine/release.ts";
import { bytesOf, dropAllOf, holdOnThread } from "../../../engine/workers/held-bodies.ts";

test("bodies go to disk while a thread holds too many, and stay in memory again once those are read", () => {
  const owner = {};
  const hold = (letter) => holdOnThread(owner, Buffer.alloc(1024 * 1024, letter));
  const inMemory = Array.from({ length: 32 }, () => hold("a"));
  const onDisk = hold("b");
  expect([inMemory.every((held) => "id" in held), bytesOf(onDisk, 5, 2).toString()]).toEqual([true, "bb"]);
  closeSync(onDisk.fd);
  for (const held of inMemory) release(bytesOf(held));
  dropAllOf(owner);
  expect(hold("c")).toHaveProperty("id");
});
