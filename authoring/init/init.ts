// Connects the rule writer to the compiler and the fetcher.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { Politeness } from "../../adapters/http/politeness.ts";
import { WebFetcher } from "../../adapters/http/web-fetcher.ts";
import type { Page, PageRequest, Rendering } from "../../engine/contracts/fetcher.ts";
import { codeOf, messageOf, PageError, SluiceError, UsageError } from "../../engine/errors.ts";
import { isWebAddress } from "../../engine/web/address.ts";
import { readLoginForm } from "../../filters/page/login-form.ts";
import { OpenPage } from "../../filters/page/open-page.ts";
import type { Plan } from "../../rdf/plan.ts";
import { compileRules } from "../../rdf/rules.ts";
import { createRuleHost } from "../../services/rules/rule-host.ts";
import { fetchingRule } from "./draft-text.ts";
import type { LoginDraft, Want } from "./draft.ts";
import { draftLogin, passwordVariable } from "./login.ts";
import { checkWants, taskIdFor } from "./order.ts";
import { writeRule, type WrittenRule } from "./write-rule.ts";

export interface InitOptions {
  /** An address, or the path of a file. */
  source: string;
  wants: Want[];
  render: boolean;
  /** Where the rule will be saved, which gives the task its id. */
  file?: string;
  /** The task's id, which also names its database file and its table. Default: after the file, or the site. */
  id?: string;
  login?: { user: string; password: string };
}

type Fetch = (request: PageRequest) => Promise<Page>;

async function compile(rule: string, directory: string, env = {}): Promise<Plan> {
  return (await compileRules("(init)", rule, { ...createRuleHost(directory, {}), env })).plans[0] as Plan;
}

async function withFetcher<Result>(
  plan: Plan,
  signal: AbortSignal,
  work: (fetch: Fetch) => Promise<Result>,
): Promise<Result> {
  const folder = await mkdtemp(path.join(tmpdir(), "sluice-init-"));
  const fetcher = new WebFetcher({
    plan,
    politeness: new Politeness(),
    signal,
    filesFolder: folder,
    cookieFile: path.join(folder, "cookies.json"),
    readForm: (page, selector) => Promise.resolve(readLoginForm(page, selector)),
  });
  try {
    await fetcher.open();
    return await work(async (request) => {
      const response = await fetcher.fetch(request);
      if (response.kind === "page") return response.page;
      throw new PageError(response.kind, "reason" in response ? response.reason : "HTTP 304 Not Modified");
    });
  } finally {
    await fetcher.close();
    await rm(folder, { recursive: true, force: true });
  }
}

export async function initRule(
  { source, wants, render, file, id = taskIdFor(source, file), login: account }: InitOptions,
  signal: AbortSignal,
): Promise<WrittenRule> {
  checkWants(wants);
  const directory = path.resolve(file ? path.dirname(file) : "");
  const isRemote = isWebAddress(source);
  const url = isRemote ? new URL(source) : pathToFileURL(source);
  const start = isRemote
    ? url.href
    : `./${path.relative(directory, source).replaceAll(path.sep, "/")}`.replace(/^\.\/(?=\.\.\/)/, "");
  if (!isRemote && (render || account))
    throw new UsageError("needs-address", `${render ? "--render" : "--user"} needs the page's address, not a file`);
  // The plan has the credentials, and sends them where they belong.
  url.username = url.password = "";
  const readStart = (fetch: Fetch, rendering?: Rendering): Promise<Page> =>
    fetch({ method: "GET", url: url.href, headers: {}, render: rendering }).catch((error: unknown) => {
      throw error instanceof PageError
        ? new PageError(error.code, `cannot read ${isRemote ? url.href : source}: ${messageOf(error)}`)
        : error;
    });
  const write = (plan: Plan, login?: LoginDraft): Promise<WrittenRule> =>
    withFetcher(plan, signal, async (fetch) => {
      const order = {
        id,
        start,
        page: await readStart(fetch, render ? { surveys: true } : undefined),
        wants,
        render,
        login,
      };
      const fetchAfresh: Fetch = (request) => withFetcher(plan, signal, (anew) => anew(request));
      // Parts of the rule come from the page, so it is given no environment to refer to.
      return writeRule(order, { compile: (rule) => compile(rule, directory), fetch, fetchAfresh });
    });

  const anonymous = await compile(fetchingRule(start, render), directory);
  if (!account) return write(anonymous);
  const variable = passwordVariable(id);
  const login = draftLogin(new OpenPage(await withFetcher(anonymous, signal, readStart)), account.user, variable);
  const plan = await compile(fetchingRule(start, render, login), directory, { [variable]: account.password });
  const written = await write(plan, login).catch((error: unknown) => {
    if (codeOf(error) !== "login") throw error;
    const cure = "check the name and the password; a form with a captcha, or one that a script sends, cannot be used";
    throw new SluiceError("login", `the site did not let "${account.user}" in: ${cure}`, { cause: error });
  });
  return {
    ...written,
    notes: [...written.notes, `The rule takes the password from the environment variable ${variable}.`],
  };
}
