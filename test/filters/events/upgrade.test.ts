import { expect, test } from "vitest";
import { createRuleHost } from "../../../services/rules/rule-host.ts";
import { isDigestOf } from "../../../engine/run/rule-digests.ts";
import { compileRules } from "../../../rdf/rules.ts";

/** What 0.1.0, whose class had no key `status`, stored with a run of this rule. */
const DIGEST = "5a150073da964032845fe6f8ae257d8a";
const rule = (path) => `<task id="quay"><filter id="event" in="http://127.0.0.1:18731${path}" class="events"/></task>`;

test.each([
  ["/", true],
  ["/other", false],
])("a half-done run of 0.1.0 belongs to the rule that reads %s: %s", async (path, isSame) => {
  const { plans } = await compileRules("RDF.xml", rule(path), createRuleHost(process.cwd(), {}));
  expect(isDigestOf(plans[0], DIGEST)).toBe(isSame);
});
