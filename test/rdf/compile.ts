import { createRuleHost } from "../../services/rules/rule-host.ts";
import { RuleError } from "../../rdf/diagnostic.ts";
import { compileRules } from "../../rdf/rules.ts";

export const compile = (rule, { params = {}, env = {}, files = [], ...host } = {}) =>
  compileRules("RDF.xml", rule, {
    ...createRuleHost("/rules", params),
    env,
    pathExists: (file) => files.includes(file),
    ...host,
  });

export const planOf = async (rule, options?) => (await compile(rule, options)).plans[0];

/** The RuleError that a rule is refused with, if it is. Any other error is passed on. */
export const refusalOf = (rule, options?) =>
  compile(rule, options).then(
    () => undefined,
    (error) => (error instanceof RuleError ? error : Promise.reject(error)),
  );

export const taskWith = (body, attributes = "") =>
  `<task id="t" ${attributes}><filter id="f" in="https://site.example/">${body}</filter></task>`;
