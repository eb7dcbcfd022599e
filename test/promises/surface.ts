// What users name in their programs, scripts and rules, as facts that are read from the code of today.
import { readFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import { BUILT_INS } from "../../filters/built-ins.ts";
import { createProgram } from "../../app/cli/program.ts";
import { ALIASES, tasks } from "../../rdf/schema.ts";
import { ROLES } from "../../services/users/roles.ts";
import { serve } from "../support/server.ts";
import { ROOT } from "../support/workspace.ts";
import { exampleFacts } from "./examples.ts";
import { exportFacts } from "./exports.ts";

/** By the file that holds them. Each takes the release's folder. */
export const SURFACE = {
  "exports.txt": exportFacts,
  "commands.txt": () => [...commandFacts(createProgram(), "sluice"), ...environmentFacts()],
  "routes.txt": routeFacts,
  "rules.txt": ruleFacts,
  "examples.txt": exampleFacts,
};

/** A route that is open to one of these is open to all after it. */
const CALLERS = ["anyone", "search", ...ROLES];

function commandFacts(command, name) {
  const facts = ["is a command"];
  for (const [index, { required, variadic, argChoices = [] }] of command.registeredArguments.entries()) {
    const traits = [
      "exists",
      !required && "is optional",
      variadic && "repeats",
      ...argChoices.map((one) => `= ${one}`),
    ];
    facts.push(...traits.filter(Boolean).map((trait) => `argument ${index + 1} ${trait}`));
  }
  for (const { long, short, required, mandatory, argChoices = [], defaultValue } of command.options) {
    facts.push(`${long}${required ? " VALUE" : ""}${mandatory ? "" : " is optional"}`);
    facts.push(...argChoices.map((choice) => `${long} = ${choice}`));
    if (short) facts.push(short);
    if (defaultValue !== undefined) facts.push(`${long} is ${defaultValue} by default`);
  }
  const below = command.commands.flatMap((child) => commandFacts(child, `${name} ${child.name()}`));
  return [...facts.map((fact) => [name, fact]), ...below];
}

function environmentFacts() {
  const code = globSync("dist/{app,chunks}/**/*.js", { cwd: ROOT, absolute: true }).map((file) =>
    readFileSync(file, "utf8"),
  );
  return code
    .join()
    .match(/\bSLUICE_[A-Z_]+/g)
    .sort()
    .map((name) => ["environment", name]);
}

async function routeFacts() {
  const server = await serve();
  const { paths, components } = await server.api("GET", "/openapi.json");
  const errorBody = components.schemas.Error;
  const facts = fieldsOf(errorBody, "answer").map((fact) => ["every error", fact]);
  for (const [template, methods] of Object.entries(paths))
    for (const [method, { parameters = [], requestBody, responses, "x-access": access }] of Object.entries(methods)) {
      const [type, { schema = {} } = {}] = Object.entries(responses[200]?.content ?? {})[0] ?? ["nothing"];
      const own = [
        ...CALLERS.slice(CALLERS.indexOf(access)).map((caller) => `is open to ${caller}`),
        `gives ${type}`,
        ...parameters.flatMap((one) => fieldsOf(one.schema, `${one.in}.${one.name}`)),
        ...fieldsOf(requestBody?.content["application/json"].schema ?? {}, "body"),
        ...fieldsOf(schema, "answer"),
      ];
      facts.push(...own.map((fact) => [`${method.toUpperCase()} ${template}`, fact]));
    }
  const metrics = (await server.api("GET", "/metrics")).matchAll(/^# TYPE (sluice_.*)$/gm);
  return [...facts, ...Array.from(metrics, ([, metric]) => ["metrics", metric])];
}

/** The leaves of a JSON Schema, each with a type or a value that it may have. */
function fieldsOf(schema, place) {
  const { properties = {}, items, additionalProperties: rest, anyOf = [], oneOf = [], type = [] } = schema;
  const choices = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  const types = [type].flat().filter((name) => !["object", "array"].includes(name));
  return [
    ...(choices?.map((choice) => `${place} = ${choice}`) ?? types.map((name) => `${place}: ${name}`)),
    ...(schema.$ref ? [place] : []),
    ...[...anyOf, ...oneOf].flatMap((branch) => fieldsOf(branch, place)),
    ...Object.entries(properties).flatMap(([name, inner]) => fieldsOf(inner, `${place}.${name}`)),
    ...(items ? fieldsOf(items, `${place}[]`) : []),
    ...(rest ? fieldsOf(rest, `${place}.*`) : []),
  ];
}

async function ruleFacts() {
  const facts = [
    ...elementFacts("tasks", tasks),
    ...Object.entries(ALIASES).map((pair) => ["aliases", pair.join(" = ")]),
  ];
  for (const [name, load] of Object.entries(BUILT_INS)) {
    const { keys, types } = (await load()).default;
    const own = ["is built in", ...keys.map((key) => `${key}: ${types[key] ?? "text"}`)];
    facts.push(...own.map((fact) => [`class ${name}`, fact]));
  }
  return facts;
}

function elementFacts(place, { settings, children, wrapper, content }) {
  const own = Object.entries(settings).flatMap(([name, { required, choices = [] }]) => [
    name,
    ...(required ? [] : [`${name} is optional`]),
    ...choices.map((choice) => `${name} = ${choice}`),
  ]);
  if (wrapper) own.push(`may stand in <${wrapper}>`);
  if (content) own.push(`its text is ${content}`);
  const below = Object.entries(children).flatMap(([name, child]) => elementFacts(`${place}/${name}`, child));
  return [...own.map((fact) => [place, fact]), ...below];
}
