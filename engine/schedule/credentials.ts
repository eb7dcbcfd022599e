import { placeholderOf } from "../../rdf/secrets/secret.ts";
import type { PageRequest } from "../contracts/fetcher.ts";
import { PageError } from "../errors.ts";
import type { Lineage } from "../records/rows.ts";
import { type Grant, type Secrets, secretsOf, type Token } from "../secrets/secrets.ts";
import { isWebAddress } from "../web/address.ts";
import type { JobContext } from "../run/context.ts";
import { expandAddress, requestFor, scopeOf } from "./requests.ts";
import { extractionFor } from "./extractions.ts";
import type { PageWork } from "./work.ts";

/** Readies a run's requests for their secrets. A token is never stored, so a process that lacks one fetches it again. */
export class Credentials {
  readonly #secrets: Secrets;
  readonly #renewals = new Map<string, Promise<void>>();

  constructor(private readonly context: JobContext) {
    this.#secrets = secretsOf(context.plan);
  }

  /** Such a page has the token in clear, and so is not kept. */
  givesToken(filters: string[]): boolean {
    return this.#secrets.tokensOf(filters).length > 0;
  }

  async addTo(request: PageRequest, work: PageWork): Promise<PageRequest> {
    if (this.#secrets.all.length === 0) return request;
    for (const [depth, { filter, values }] of work.lineage.entries())
      for (const token of this.#secrets.tokensOf([filter]))
        if (values[token.source.key] === placeholderOf(token) && !this.#secrets.valueOf(token.name))
          await this.#renewOnce(token, work.lineage.slice(0, depth));
    return { ...request, grant: grantFor(work), givesToken: this.givesToken(work.filters) };
  }

  #renewOnce(token: Token, lineage: Lineage): Promise<void> {
    const { filter } = token.source;
    if (!this.#renewals.has(filter)) this.#renewals.set(filter, this.#renew(token, lineage));
    return this.#renewals.get(filter) as Promise<void>;
  }

  async #renew({ name, source }: Token, lineage: Lineage): Promise<void> {
    const { topology, fetcher, clock, readers } = this.context;
    const filter = topology.filter(source.filter);
    const [input] = filter.inputs;
    const url = input?.kind === "address" && expandAddress(input.template, filter, lineage, scopeOf(clock, lineage));
    if (url) {
      const work: PageWork = { kind: "page", filters: [filter.id], url, via: "input", order: "", lineage, gates: [] };
      const response = await fetcher.fetch(await this.addTo(requestFor(work, filter, clock), work));
      const source = response.kind === "page" && ({ kind: "page", status: 200, ...response.page } as const);
      if (source)
        await readers.carryOut({ extraction: await extractionFor(this.context, work.filters, lineage, source) });
    }
    if (!this.#secrets.valueOf(name))
      throw new PageError("token", `filter "${filter.id}" was asked again for its key "${source.key}", and gave none`);
  }
}

/** A class names its API itself. Any other filter's site is that of the first page above it, which the user listed. */
function grantFor({ filters: [filter = ""], lineage, url, api }: PageWork): Grant | undefined {
  const first = api ? url : [...lineage.map(({ values }) => String(values._url)), url].find(isWebAddress);
  const origin = first && URL.parse(first)?.origin;
  return origin ? { filter, origin, isApi: api === true } : undefined;
}
