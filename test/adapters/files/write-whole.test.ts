import { execFileSync } from "node:child_process";
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { expect, test } from "vitest";
import { writeWhole } from "../../../adapters/files/write-whole.ts";
import { workspace } from "../../support/workspace.ts";

test("a write that fails leaves the old file as it was", async () => {
  const { write, dir } = workspace();
  const file = write("out.csv", "old");
  async function* failing() {
    yield "half";
    throw Object.assign(new Error("no space"), { code: "ENOSPC" });
  }
  await expect(writeWhole(file, failing())).rejects.toThrow(/out\.csv: the disk is full/);
  expect([readFileSync(file, "utf8"), readdirSync(dir)]).toEqual(["old", ["out.csv"]]);
});

test("a private file stays private, and a link to it stays a link", async () => {
  const { write, dir } = workspace();
  const [file, link] = [write("out.csv", "old"), path.join(dir, "link.csv")];
  chmodSync(file, 0o600);
  symlinkSync(file, link);
  await writeWhole(link, "new");
  expect([readFileSync(file, "utf8"), statSync(file).mode & 0o777]).toEqual(["new", 0o600]);
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
});

test("a pipe is written to, and not replaced", async () => {
  const pipe = path.join(workspace().dir, "out.csv");
  execFileSync("mkfifo", [pipe]);
  const [text] = await Promise.all([readFile(pipe, "utf8"), writeWhole(pipe, "new")]);
  expect([text, statSync(pipe).isFIFO()]).toEqual(["new", true]);
});

test("of writes at one moment, one wins whole", async () => {
  const file = path.join(workspace().dir, "out.csv");
  const texts = ["a", "b", "c"].map((letter) => letter.repeat(100_000));
  await Promise.all(texts.map((text) => writeWhole(file, text)));
  expect(texts).toContain(readFileSync(file, "utf8"));
});
