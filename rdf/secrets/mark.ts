// Decides which values of a task are secrets, and which origins each was written for.
import { writtenAddress } from "../compile/web.ts";
import type { FilterPlan, KeyReference, LoginPlan, NamedTemplate, Plan, Template } from "../plan.ts";
import { keysIn, templatesOfKey } from "../plan.ts";
import type { Step } from "../steps.ts";
import {
  isCredentialHeader,
  LOGIN_TOKEN,
  looksLikeAKey,
  namesAPassword,
  namesASecret,
  namesASession,
  type Secret,
  SESSION,
} from "./secret.ts";

/** They describe the client, and are no credential wherever their value comes from. */
const PLAIN_HEADER = /^(user-agent|accept(-\w+)?|content-type|referer|origin)$/;
/** Stands for a value that only the run knows. */
const UNKNOWN = "\0";

type Audience = Pick<Secret, "origins" | "hosts" | "filter">;

/** `env` has the environment variables that the task uses. */
export function markSecrets(task: Omit<Plan, "secrets">, env: Record<string, string>): Secret[] {
  const marker = new Marker(task.filters, env);
  const { http, login } = task;
  const site = { origins: http.trustedOrigins };
  for (const header of http.headers) marker.header("http", header, site);
  for (const [index, [origin, pair]] of Object.entries(http.credentials).entries())
    marker.basic(`password.${index}`, pair, origin);
  if (login) {
    marker.address([{ kind: "constant", value: login.url }], { origins: originsOf([[login.url]]) });
    for (const field of login.steps ? enteredBy(login.steps) : login.fields)
      marker.field("login", field, "login", site);
    if (login.api) marker.apiLogin(login.api, originsOf([[login.url]]), site);
    marker.session([...site.origins, ...originsOf(task.filters.flatMap(addressesOf))]);
  }
  for (const filter of task.filters) markFilter(marker, task, filter);
  for (const proxy of http.proxies ?? []) marker.passwordIn(proxy);
  for (const { url, body, headers } of [task, ...task.blocks].flatMap(({ alerts = [] }) => alerts)) {
    const receiver = { origins: originsOf([url]) };
    marker.address(url, receiver);
    marker.passwordIn(textOf(url));
    for (const header of headers) marker.header("alert", header, receiver);
    if (body) marker.body(body, "body", receiver);
  }
  for (const { connection } of task.blocks) {
    marker.password(connection?.password);
    marker.passwordIn(connection?.location);
  }
  return marker.finish(task.filters.flatMap(dataOf));
}

function markFilter(marker: Marker, task: Omit<Plan, "secrets">, filter: FilterPlan): void {
  const { id, request, page } = filter;
  const audience = { filter: id, origins: originsFor(task, filter) };
  const scope = `filter.${id.replace(/\W/g, "-")}`;
  const optionAddresses = Object.values(filter.class?.options ?? {}).filter((value) => /^https?:\/\//i.test(value));
  for (const template of [
    ...addressesOf(filter),
    ...filter.keys.flatMap(templatesOfKey),
    ...[page?.first ?? [], optionAddresses].flat().map((value): Template => [{ kind: "constant", value }]),
  ]) {
    const own = originsOf([template]);
    marker.address(template, own.length > 0 ? { filter: id, origins: own } : audience);
  }
  for (const header of request.headers) marker.header(scope, header, audience);
  const place = request.method === "GET" ? "address" : "body";
  for (const field of request.fields) marker.field(`${scope}.field`, field, place, audience);
  for (const field of page?.kind === "form" ? page.fields : []) marker.field(`${scope}.form`, field, "body", audience);
  for (const field of enteredBy(request.render?.steps)) marker.field(`${scope}.fill`, field, "body", audience);
  if (request.body) marker.body(request.body, "body", audience);
}

/** What a browser types in, named by the last word of the field's selector. */
function enteredBy(steps: Step<Template>[] = []): NamedTemplate[] {
  return steps.flatMap((step) =>
    "value" in step ? { name: /([\w-]*)\W*$/.exec(step.css)?.[1] ?? "", value: step.value } : [],
  );
}

/** The templates that put their values into rows. */
function dataOf({ keys, inputs }: FilterPlan): Template[] {
  return [
    ...keys.flatMap(templatesOfKey),
    ...inputs.flatMap((input) => (input.kind === "text" ? [input.template] : [])),
  ];
}

function addressesOf({ inputs }: FilterPlan): Template[] {
  return inputs.flatMap((input) => (input.kind === "address" ? [input.template] : []));
}

function originsOf(templates: Template[]): string[] {
  return [...new Set(templates.flatMap((template) => writtenAddress(template)?.origin ?? []))];
}

/** A filter that reads scraped links was written for the site that the nearest filter above it names. */
function originsFor({ filters }: Pick<Plan, "filters">, filter: FilterPlan): string[] {
  const named = (id: string): FilterPlan[] => filters.filter((candidate) => candidate.id === id);
  const written = ({ inputs, ...rest }: FilterPlan): Template[] => [
    ...addressesOf({ inputs, ...rest }),
    ...inputs.flatMap((input) =>
      input.kind === "key"
        ? named(input.filter).flatMap(({ keys }) => keys.filter(({ id }) => id === input.key).flatMap(templatesOfKey))
        : [],
    ),
  ];
  const line = filter.path.flatMap(named).reverse();
  return line.map((each) => originsOf(written(each))).find((origins) => origins.length > 0) ?? [];
}

function textOf(template: Template): string {
  return template
    .map((part) => (typeof part === "string" ? part : part.kind === "constant" ? part.value : UNKNOWN))
    .join("");
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

class Marker {
  readonly #secrets: Secret[] = [];

  constructor(
    private readonly filters: FilterPlan[],
    private readonly env: Record<string, string>,
  ) {}

  address(template: Template, audience: Audience): void {
    for (const { name, value, before } of this.#variablesIn(template)) {
      const [, parameter] = /[?&;]([^?&;]*)$/.exec(before.includes("?") ? before : "") ?? [];
      const label = parameter ?? /(?:^|[^/:])(\/[^/]*)$/.exec(before)?.[1];
      if (label === undefined || label.includes(UNKNOWN)) continue;
      const isNamed = namesASecret(name) || namesASecret(parameter?.split("=")[0] ?? "");
      if (isNamed || (parameter !== undefined && looksLikeAKey(value))) {
        const spelling = parameter === undefined ? encodeURI(decoded(value)) : undefined;
        this.#add({ name: `env.${name}`, value, place: "address", label, isNamed, spelling, ...audience });
      }
    }
    // What is written out in the query, or comes inside a variable that holds the whole address.
    const query = /\?([^#]*)/.exec(textOf(template))?.[1] ?? "";
    for (const [pair, name = "", spelling = ""] of query.matchAll(/([^&=]+)=([^&]+)/g)) {
      const holder = this.#variablesIn(template).find(({ value }) => value.includes(pair));
      const isMarked = this.#variablesIn(template).some(({ before }) => before.endsWith(`${name}=`));
      const isSecret = holder ? namesASecret(name) : namesAPassword(name);
      if (!isSecret || isMarked || spelling.includes(UNKNOWN)) continue;
      const id = `${holder ? `env.${holder.name}` : "query"}.${name.replace(/\W/g, "-")}`;
      const value = decoded(spelling);
      this.#add({ name: id, value, place: "address", label: `${name}=`, isNamed: true, spelling, ...audience });
    }
    for (const { reference, before } of referencesIn(template)) {
      const name = /[?&]([^?&=]+)=$/.exec(before)?.[1] ?? "";
      if (namesAToken(name)) this.#token(reference, { place: "address", label: `${name}=`, ...audience });
    }
  }

  header(scope: string, { name: label, value: template, hosts }: NamedTemplate, audience: Audience): void {
    const common = { place: "header" as const, label, ...audience, hosts };
    const isCredential = isCredentialHeader(label);
    const variables = PLAIN_HEADER.test(label) && !hosts ? [] : this.#variablesIn(template);
    for (const { name, value } of variables)
      this.#withParts({ name: `env.${name}`, value, isNamed: namesASecret(label) || namesASecret(name), ...common });
    if (isCredential) for (const reference of keysIn(template)) this.#token(reference, common);
    if (variables.length > 0 || !(isCredential || hosts)) return;
    // Its name is enough to keep it from other origins, though its value may be known only to the run.
    const value = isCredential && !textOf(template).includes(UNKNOWN) ? textOf(template) : "";
    const name = `${scope}.${label.replace(/\W/g, "-")}.0`;
    this.#withParts({ name, value: value.replace(/^(Bearer|Basic|Token)\s+/i, ""), isNamed: true, ...common });
  }

  field(
    scope: string,
    { name: field, value: template }: NamedTemplate,
    place: Secret["place"],
    audience: Audience,
  ): void {
    const label = `${field}=`;
    this.body([label, ...template], place, audience);
    const value = textOf(template);
    const isPassword = place === "login" ? namesASecret(field) : namesAPassword(field);
    if (isPassword && this.#variablesIn(template).length === 0 && !value.includes(UNKNOWN))
      this.#add({ name: `${scope}.${field.replace(/\W/g, "-")}.0`, value, place, label, isNamed: true, ...audience });
  }

  body(template: Template, place: Secret["place"], audience: Audience): void {
    const labelIn = (before: string): string => /[^\0&,{\n]{0,40}$/.exec(before)?.[0] ?? "";
    for (const { name, value, before } of this.#variablesIn(template)) {
      const label = labelIn(before);
      const isNamed = namesASecret(name) || namesASecret(label.replace(/\W+$/, ""));
      if (isNamed || looksLikeAKey(value))
        this.#add({ name: `env.${name}`, value, place, label, isNamed, ...audience });
    }
    for (const [, label = "", field = "", value = ""] of textOf(template).matchAll(/("([\w-]+)"\s*:\s*")([^"\0]+)"/g))
      if (namesAPassword(field) && !Object.values(this.env).includes(value))
        this.#add({ name: `body.${field}`, value, place, label, isNamed: true, ...audience });
    for (const { reference, before } of referencesIn(template)) {
      const label = labelIn(before);
      if (namesAToken(label.replace(/^\W+|\W+$/g, ""))) this.#token(reference, { place, label, ...audience });
    }
  }

  apiLogin({ headers, body, tokenHeader, hosts }: NonNullable<LoginPlan["api"]>, own: string[], site: Audience): void {
    for (const header of headers) this.header("login", header, { origins: own });
    if (body) this.body(body, "login", { origins: own });
    const label = tokenHeader ?? "authorization";
    this.#add({ name: LOGIN_TOKEN, value: "", place: "header", label, isNamed: true, ...site, hosts });
  }

  /** The `user:password` of a start address, which is sent as Basic authentication. */
  basic(name: string, pair: string, origin: string): void {
    const common = { place: "header" as const, label: "authorization", origins: [origin], isNamed: true };
    // Some APIs take their key as the user, with no password.
    const value = decoded(pair.slice(pair.indexOf(":") + 1) || pair.slice(0, -1));
    this.#add({ name: this.#variableWith(value) ?? name, value, ...common });
    this.#add({ name: `${name}.basic`, value: Buffer.from(decoded(pair)).toString("base64"), ...common });
  }

  /** The cookies that the login will set. */
  session(origins: string[]): void {
    this.#add({ name: SESSION, value: "", place: "login", label: "", origins, isNamed: true });
  }

  password(value: string | undefined): void {
    const name = value && (this.#variableWith(value) ?? "connection");
    if (name) this.#add({ name, value, place: "password", label: "", origins: [], isNamed: true });
  }

  passwordIn(address = ""): void {
    this.password(decoded(/\/\/[^/:]*:([^/]*)@/.exec(address)?.[1] ?? ""));
    this.password(decoded(/[?&]password=([^&]*)/i.exec(address)?.[1] ?? ""));
  }

  /** A variable that the rule only puts into `data` is meant to be there, whatever its name. */
  finish(data: Template[]): Secret[] {
    const inData = data.flatMap((template) => this.#variablesIn(template)).map(({ name }) => name);
    for (const [variable, value] of Object.entries(this.env)) {
      const name = `env.${variable}`;
      if (!this.#secrets.some((secret) => secret.name === name))
        this.#add({
          name,
          value,
          place: "setting",
          label: "",
          origins: [],
          isNamed: namesASecret(variable) && !inData.includes(variable),
        });
    }
    return this.#secrets;
  }

  /** One name stands for one value. */
  #add(secret: Secret): void {
    const isTaken = (name: string): boolean =>
      this.#secrets.some((other) => other.name === name && other.value !== secret.value);
    let { name } = secret;
    for (let count = 2; isTaken(name); count++) name = `${secret.name}.${count}`;
    this.#secrets.push({ ...secret, name });
  }

  /** A page may repeat just the token of `Bearer …`, or one cookie of several. */
  #withParts(secret: Secret): void {
    this.#add(secret);
    const parts = secret.label === "cookie" ? /(?<name>[^\s;=]+)=(?<value>[^;]+)/g : /^(?<name>\w+) +(?<value>\S+)$/g;
    for (const { groups: { name = "", value = "" } = {} } of secret.value.matchAll(parts))
      if (looksLikeAKey(value) && (secret.label !== "cookie" || namesASession(name)))
        this.#add({ ...secret, name: `${secret.name}.${name.replace(/\W/g, "-")}`, value });
  }

  /** A key is a token if its filter gives one row for the whole run. Others differ from row to row, and so are data. */
  #token({ filter: id, key }: KeyReference, use: Pick<Secret, "place" | "label"> & Audience): void {
    const line = this.filters.find((filter) => filter.id === id)?.path ?? [];
    const givesOneRow = ({ inputs, rows, page, follow, class: plugin }: FilterPlan): boolean =>
      inputs.length === 1 && inputs[0]?.kind === "address" && !rows && !page && !follow && !plugin;
    if (key !== "_url" && this.filters.every((filter) => !line.includes(filter.id) || givesOneRow(filter)))
      this.#add({ name: `${id}.${key}`, value: "", isNamed: true, source: { filter: id, key }, ...use });
  }

  #variableWith(value: string): string | undefined {
    const name = Object.keys(this.env).find((candidate) => this.env[candidate] === value);
    return name && `env.${name}`;
  }

  /** They are known by their values, since one may have come through a parameter's default. */
  #variablesIn(template: Template): { name: string; value: string; before: string }[] {
    return template.flatMap((part, index) => {
      if (typeof part === "string" || part.kind !== "constant") return [];
      return Object.entries(this.env).flatMap(([name, value]) => {
        const at = value && (part.value === value || value.length >= 6) ? part.value.indexOf(value) : -1;
        return at < 0 ? [] : { name, value, before: textOf(template.slice(0, index)) + part.value.slice(0, at) };
      });
    });
  }
}

function referencesIn(template: Template): { reference: KeyReference; before: string }[] {
  return template.flatMap((part, index) =>
    typeof part !== "string" && part.kind === "key"
      ? { reference: part, before: textOf(template.slice(0, index)) }
      : [],
  );
}

function namesAToken(name: string): boolean {
  return namesAPassword(name) || /^token$/i.test(name);
}
