import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { Attempts, networkOf } from "../../services/users/attempts.ts";
import { hashPassword, isPassword } from "../../services/users/passwords.ts";
import { Users } from "../../services/users/users.ts";
import { onEachServiceDatabase } from "../support/service-states.ts";

function later(ms) {
  vi.setSystemTime(Date.now() + ms);
  onTestFinished(() => vi.useRealTimers());
}

test("reads the scrypt vector of RFC 7914, and a password in either Unicode form", async () => {
  const key = Buffer.from("fdbabe1c9d3472007856e7190d01e9fe7c6ad7cbc8237830e77376634b373162", "hex").toString("base64");
  expect(await isPassword("password", `$scrypt$ln=10,r=8,p=16$TmFDbA$${key}`)).toBe(true);
  expect(await isPassword("cafe\u0301 au lait", await hashPassword("caf\u00e9 au lait"))).toBe(true);
  expect(await isPassword("", "")).toBe(false);
});

test.each([
  ["2001:db8:0:1::1", "2001:DB8:0:1:ffff::2", true],
  ["2001:db8::1", "2001:db8:0:1::1", false],
  ["::ffff:192.0.2.1", "192.0.2.1", true],
  ["::ffff:192.0.2.1", "::ffff:192.0.2.2", false],
])("%s and %s are one guesser: %s", (one, other, isSame) => expect(networkOf(one) === networkOf(other)).toBe(isSame));

onEachServiceDatabase((nodes) => {
  let here, there;
  beforeAll(async () => {
    [here, there] = await Promise.all(nodes.map((db) => Users.open(db)));
    for (const name of ["Ann", "bob"]) await here.add({ name, password: "long enough", role: "admin" }, "test");
  });
  const guess = (index, attempt, isRight = false) =>
    new Attempts(nodes[index % 2]).limit(attempt, async () => isRight).catch(({ code }) => code);

  test.each([
    ["ＡＮＮ", "name-taken"],
    ["a/b", "bad-name"],
    ["(command line)", "bad-name"],
  ])("refuses the name %s", (name, code) =>
    expect(there.add({ name, password: "long enough", role: "reader" }, "test")).rejects.toMatchObject({ code }),
  );

  test("nodes share the count of guesses, and only time or a pardon clears it", async () => {
    const tries = Array.from({ length: 60 }, (_, index) => guess(index, { name: "ann", address: `192.0.2.${index}` }));
    expect((await Promise.all(tries)).filter((result) => result === false)).toHaveLength(30);
    const owner = { name: "ann", address: "198.51.100.1" };
    expect(await guess(0, owner, true)).toBe("too-many-attempts");
    expect(await guess(0, { ...owner, proof: "device" }, true)).toBe(true);
    await new Attempts(nodes[0]).pardon("ann");
    for (let time = 0; time < 7; time++) expect(await guess(time, owner, true)).toBe(true);
  });

  test("one address cannot lock a name, or try many names, and its lock runs out", async () => {
    const address = "203.0.113.1";
    for (let time = 0; time < 40; time++) await guess(time, { name: "bob", address });
    expect(await guess(0, { name: "bob", address: "203.0.113.2" }, true)).toBe(true);
    const tries = await Promise.all(
      Array.from({ length: 40 }, (_, index) => guess(index, { name: `u${index}`, address })),
    );
    expect(tries.filter((result) => result === false)).toHaveLength(25);
    later(16 * 60_000);
    expect(await guess(0, { name: "bob", address }, true)).toBe(true);
  });

  test("sessions and tokens run out", async () => {
    const { token } = await here.credentials.addToken(await here.get("ann"), { label: "x", days: 2 }, "test");
    const session = await here.credentials.issue("session", "ann");
    const names = async () =>
      (
        await Promise.all([there.credentials.callerOf("token", token), there.credentials.callerOf("session", session)])
      ).map((caller) => caller?.name);
    expect(await there.credentials.callerOf("token", session)).toBeUndefined();
    expect(await names()).toEqual(["ann", "ann"]);
    later(3 * 86_400_000);
    await here.prune();
    expect(await names()).toEqual([undefined, "ann"]);
    later(28 * 86_400_000);
    expect(await names()).toEqual([undefined, undefined]);
  });

  test("a token that another made ends with it", async () => {
    const { credentials } = here;
    const make = async (maker, days) => {
      const made = await credentials.addToken(maker, { label: "x", days }, "test");
      return { ...made, caller: await credentials.callerOf("token", made.token) };
    };
    const first = await make(await here.get("ann"), 1);
    const child = await make(first.caller, undefined);
    const grandchild = await make(child.caller, 30);
    expect([child.expiresAt, grandchild.expiresAt]).toEqual([first.expiresAt, first.expiresAt]);
    await there.credentials.revokeToken(first.id, "ann", "test");
    expect(await credentials.callerOf("token", grandchild.token)).toBeUndefined();
  });

  test("two admins cannot remove each other at once, and a removed user's sessions end", async () => {
    const sessions = await Promise.all(["ann", "bob"].map((name) => here.credentials.issue("session", name)));
    const results = await Promise.allSettled([here.remove("ann", "bob"), there.remove("bob", "ann")]);
    expect(results.map(({ reason }) => reason?.code).sort()).toEqual(["last-admin", undefined]);
    await here.add({ name: results[0].reason ? "bob" : "ann", password: "another one", role: "reader" }, "test");
    expect(
      (await Promise.all(sessions.map((one) => here.credentials.callerOf("session", one)))).filter(Boolean),
    ).toHaveLength(1);
  });
});
