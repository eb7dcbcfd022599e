import { expect, test } from "vitest";
import { redactor } from "../../engine/redact.ts";

const redact = redactor({
  secrets: { TOKEN: 'p@ss w!rd"密', HOST: "Inner.Example", SHORT: "1" },
  blocks: [{ connection: { password: "a.b(c" } }],
});

test.each([
  ['is p@ss w!rd"密.', "is ${env.TOKEN}."],
  ["?k=p%40ss%20w%21rd%22%E5%AF%86", "?k=${env.TOKEN}"],
  ["k=p%40ss+w!rd%22%e5%af%86", "k=${env.TOKEN}"],
  ['{"k":"p@ss w!rd\\"密"}', '{"k":"${env.TOKEN}"}'],
  ["http://user:word@inner.example/1", "http://${env.HOST}/1"],
  ["a.b(c, not axb(c", "***, not axb(c"],
])("%s", (message, expected) => expect(redact(message)).toBe(expected));
