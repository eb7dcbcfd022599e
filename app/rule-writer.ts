// Connects the rule writer to the compiler and the fetcher.
import path from "node:path";
import { pathToFileURL } from "node:url";
import { HostGates } from "../adapters/http/politeness.ts";
import { WebFetcher } from "../adapters/http/web-fetcher.ts";
import type { Page, PageRequest } from "../engine/contracts/fetcher.ts";
import { messageOf, PageError, UsageError } from "../engine/errors.ts";
import { isWebAddress } from "../engine/web/address.ts";
import type { Plan } from "../rdf/plan.ts";
import { compileRules } from "../rdf/rules.ts";
import type { Want } from "../services/authoring/init/draft.ts";
import { checkWants, taskIdFor } from "../services/authoring/init/order.ts";
import { fetchingRule } from "../services/authoring/init/rule-text.ts";
import { writeRule, type WrittenRule } from "../services/authoring/init/write-rule.ts";
import { createRuleHost } from "./rule-host.ts";

export interface InitOptions {
  /** An address, or the path of a file. */
  source: string;
  wants: Want[];
  render: boolean;
  /** Where the rule will be saved, which gives the task its id. */
  file?: string;
}

export async function initRule(
  { source, wants, render, file }: InitOptions,
  signal: AbortSignal,
): Promise<WrittenRule> {
  checkWants(wants);
  const directory = path.resolve(file ? path.dirname(file) : "");
  const isRemote = isWebAddress(source);
  const url = isRemote ? new URL(source) : pathToFileURL(source);
  const start = isRemote
    ? url.href
    : `./${path.relative(directory, source).replaceAll(path.sep, "/")}`.replace(/^\.\/(?=\.\.\/)/, "");
  if (render && !isRemote) throw new UsageError("render", "--render needs the page's address, not a file");
  // Parts of the rule come from the page, so it is given no environment to refer to.
  const compile = async (rule: string): Promise<Plan> =>
    (await compileRules("(init)", rule, { ...createRuleHost(directory, {}), env: {} })).plans[0] as Plan;
  const plan = await compile(fetchingRule(start, render));
  const unused = { filesFolder: "", cookieFile: "", readForm: () => Promise.resolve(undefined) };
  const fetcher = new WebFetcher({ plan, gates: new HostGates(), signal, ...unused });
  const fetch = async (request: PageRequest): Promise<Page> => {
    const response = await fetcher.fetch({ ...request, render: render ? {} : undefined });
    if (response.kind === "page") return response.page;
    throw new PageError(response.kind, "reason" in response ? response.reason : "HTTP 304 Not Modified");
  };
  // The plan has the credentials, and sends them where they belong.
  url.username = url.password = "";
  try {
    await fetcher.open();
    const page = await fetch({ method: "GET", url: url.href, headers: {} }).catch((error: unknown) => {
      throw error instanceof PageError
        ? new PageError(error.code, `cannot read ${isRemote ? url.href : source}: ${messageOf(error)}`)
        : error;
    });
    return await writeRule({ id: taskIdFor(source, file), start, page, wants, render }, { compile, fetch });
  } finally {
    await fetcher.close();
  }
}
