import type { Page, PageRequest } from "../../engine/contracts/fetcher.ts";
import { PageError, SluiceError } from "../../engine/errors.ts";
import type { Secrets } from "../../engine/secrets/secrets.ts";
import { expand } from "../../engine/templates.ts";
import type { Clock } from "../../engine/time.ts";
import { digestOf } from "../../engine/values.ts";
import { fillForm, type FormSubmission } from "../../engine/web/address.ts";
import type { LoginPlan } from "../../rdf/plan.ts";
import { LOGIN_TOKEN } from "../../rdf/secrets/secret.ts";
import { type Step, withValues } from "../../rdf/steps.ts";
import { apiLoginRequest, tokenIn } from "./api-login.ts";
import { textOf } from "./content-checks.ts";
import type { Cookies } from "./cookies.ts";
import { type Exchange, isSuccess, type Reply, type Send } from "./exchange.ts";
import { toExchange, toPage } from "./pages.ts";
import type { SharedCookies } from "./shared-cookies.ts";

/** Reads a page's form with its default values. It needs an HTML parser, which this folder does not have. */
export type FormReader = (page: Page, selector: string | undefined) => Promise<FormSubmission | undefined>;

export interface LoginOptions {
  plan: LoginPlan;
  clock: Clock;
  secrets: Secrets;
  cookies: Cookies;
  cookieFile: string;
  /** Takes the place of the file. */
  sharedCookies?: SharedCookies;
  readForm: FormReader;
  trustedOrigins: string[];
  send: Send;
  /** Opens the login's page in a browser, does its steps, and gives the page that they end on. */
  inBrowser: Send;
}

/** Logs a task in through its form, in a browser or through an API. */
export class Login {
  readonly #fields: [string, string][];
  readonly #steps: Step<string>[] | undefined;
  readonly #owner: string;

  constructor(private readonly options: LoginOptions) {
    this.#fields = options.plan.fields.map(({ name, value }) => [name, expand(value, { clock: options.clock })]);
    const { steps } = options.plan;
    this.#steps = steps && withValues(steps, (value) => expand(value, { clock: options.clock }));
    this.#owner = digestOf([
      options.plan.url,
      options.plan.api ? this.#apiRequest(options.clock) : (this.#steps ?? this.#fields),
    ]);
  }

  /** Saved cookies are trusted only if `loggedout` can tell when they have expired. */
  async open(): Promise<void> {
    const { plan, cookies, cookieFile, sharedCookies } = this.options;
    const trustsSaved = plan.loggedOut !== undefined;
    if (plan.api?.token) {
      await sharedCookies?.open(this.#owner, false, () => Promise.resolve());
      await this.logIn();
    } else if (sharedCookies) await sharedCookies.open(this.#owner, trustsSaved, () => this.#send());
    else if (!trustsSaved || !cookies.restore(cookieFile, this.#owner)) await this.logIn();
  }

  /** Gives true if it only took up the session of another process. A failure ends the run. */
  async logIn(): Promise<boolean> {
    const { plan, cookies, cookieFile, sharedCookies } = this.options;
    // A token is never stored, so each process has its own.
    if (plan.api?.token) return this.#send().then(() => false);
    if (sharedCookies) return sharedCookies.renew(this.#owner, () => this.#send());
    await this.#send();
    cookies.keepIn(cookieFile, this.#owner);
    return false;
  }

  async #send(): Promise<void> {
    const { plan } = this.options;
    try {
      if (plan.api) return await this.#callApi(plan.api.token);
      if (this.#steps) return await this.#doSteps(this.#steps);
      const { page, form } = await this.#findForm();
      await this.#submit(form, page.url);
    } catch (error) {
      if (!(error instanceof PageError)) throw error;
      throw new SluiceError("login", `the login at ${plan.url} failed: ${error.message}`, { cause: error });
    }
  }

  #apiRequest(clock: Clock): PageRequest {
    return apiLoginRequest(this.options.plan, clock);
  }

  async #callApi(tokenPath: string | undefined): Promise<void> {
    const { plan, clock, secrets, send } = this.options;
    // An API may ask for the time in its login, and refuse an old one.
    const exchange = toExchange(this.#apiRequest({ ...clock, now: Date.now() }), "login");
    const reply = await send({ ...exchange, bodyOrigins: [exchange.url.origin, `https://${exchange.url.host}`] });
    if (plan.success === undefined || !textOf(reply).includes(plan.success))
      this.#refuse(reply, "check its credentials");
    if (tokenPath) secrets.learn(LOGIN_TOKEN, tokenIn(reply, tokenPath));
  }

  async #doSteps(steps: Step<string>[]): Promise<void> {
    const { plan, cookies, inBrowser } = this.options;
    // A site that still knows the session would show no form.
    cookies.clear();
    const reply = await inBrowser(
      toExchange({ method: "GET", url: plan.url, headers: {}, render: { steps } }, "login"),
    );
    if (plan.success === undefined || !textOf(reply).includes(plan.success)) this.#refuse(reply, "check the steps");
  }

  async #findForm(): Promise<{ page: Reply; form: FormSubmission }> {
    const { plan, cookies, readForm, send } = this.options;
    const hadCookies = !cookies.isEmpty;
    const page = await send(toExchange({ method: "GET", url: plan.url, headers: {} }, "login"));
    const form = await readForm(toPage(page), plan.form);
    const asksForOurFields = form?.fields.some(([name]) => this.#fields.some(([ours]) => ours === name));
    // A site that still knows the session shows another page, and its search box must not be sent the password.
    if (hadCookies && !asksForOurFields) {
      cookies.clear();
      return this.#findForm();
    }
    if (form) return { page, form };
    if (!isSuccess(page)) throw failure(`HTTP ${page.status}; see <login url>`);
    throw failure(`the page has no form${plan.form ? ` that matches "${plan.form}"` : ""}; see <login form>`);
  }

  async #submit(form: FormSubmission, from: URL): Promise<void> {
    const { plan, send, trustedOrigins } = this.options;
    const headers = { referer: from.href, origin: from.origin };
    const exchange: Exchange = toExchange({ ...fillForm(form, this.#fields), headers }, "login");
    const { success } = plan;
    // The welcome is often on a page that redirects at once, and where that leads no longer matters.
    let isWelcomed = false;
    const reply = await send({
      ...exchange,
      bodyOrigins: [exchange.url.origin, `https://${exchange.url.host}`, from.origin, ...trustedOrigins],
      inspect: (hop) => (isWelcomed ||= success !== undefined && textOf(hop).includes(success)),
    }).catch((error: unknown) => {
      if (!isWelcomed || !(error instanceof PageError)) throw error;
    });
    if (isWelcomed || !reply) return;
    this.#refuse(reply, "check the <field> values");
  }

  /** Throws unless an answer without the `success` text may pass. */
  #refuse(reply: Reply, hint: string): void {
    const { success, loggedOut } = this.options.plan;
    if (success !== undefined) {
      const where = isSuccess(reply) ? "" : ` in its HTTP ${reply.status} answer`;
      throw failure(`"${success}" (<login success>) did not appear${where}; ${hint}`);
    }
    if (!isSuccess(reply)) throw failure(`HTTP ${reply.status}; ${hint}`);
    if (loggedOut !== undefined && textOf(reply).includes(loggedOut))
      throw failure(`the answer still has "${loggedOut}" (<login loggedout>); ${hint}`);
  }
}

const failure = (reason: string): PageError => new PageError("login", reason);
