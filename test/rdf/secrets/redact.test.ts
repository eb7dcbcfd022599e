import { expect, test } from "vitest";
import { redactor } from "../../../rdf/secrets/redact.ts";

const redact = redactor([
  { name: "env.TOKEN", value: 'p@ss w!rd"密' },
  { name: "env.HOST", value: "Inner.Example" },
  { name: "env.SHORT", value: "1" },
  { name: "password", value: "a.b(c" },
]);

test.each([
  ['is p@ss w!rd"密.', "is ${env.TOKEN}."],
  ["?k=p%40ss%20w%21rd%22%E5%AF%86", "?k=${env.TOKEN}"],
  ["k=p%40ss+w!rd%22%e5%af%86", "k=${env.TOKEN}"],
  ['{"k":"p@ss w!rd\\"密"}', '{"k":"${env.TOKEN}"}'],
  ["p&#64;ss w&#x21;rd&quot;\\u5BC6", "${env.TOKEN}"],
  ["next=%3Fk%3Dp%2540ss%2520w!rd%2522%25E5%25AF%2586", "next=%3Fk%3D${env.TOKEN}"],
  ["http://a.example/?api_key=abc&page=2", "http://a.example/?api_key=***&page=2"],
  ["http://user:word@inner.example/1", "http://${env.HOST}/1"],
  ["a.b(c, not axb(c", "***, not axb(c"],
])("%s", (message, expected) => expect(redact(message)).toBe(expected));
