import type { Page } from "../../engine/contracts/fetcher.ts";
import { PageError, SluiceError } from "../../engine/errors.ts";
import { expand } from "../../engine/templates.ts";
import type { Clock } from "../../engine/time.ts";
import { digestOf } from "../../engine/values.ts";
import { fillForm, type FormSubmission } from "../../engine/web/address.ts";
import type { LoginPlan } from "../../rdf/plan.ts";
import { textOf } from "./content-checks.ts";
import type { Cookies } from "./cookies.ts";
import { type Exchange, isSuccess, type Middleware, type Reply, type Send } from "./exchange.ts";
import { toExchange, toPage } from "./pages.ts";

/** Reads a page's form with its default values. It needs an HTML parser, which this folder does not have. */
export type FormReader = (page: Page, selector: string | undefined) => Promise<FormSubmission | undefined>;

export interface LoginOptions {
  plan: LoginPlan;
  clock: Clock;
  cookies: Cookies;
  cookieFile: string;
  readForm: FormReader;
  /** Sends without this middleware. */
  send: Send;
}

/** A session that ends this often while one page is being asked for is not going to serve it. */
const MAX_LOGINS_FOR_A_PAGE = 3;

/** Keeps a task logged in. */
export class Login {
  readonly #fields: [string, string][];
  readonly #owner: string;
  /** The latest login. Requests wait for it, and compare it to see whether someone else has logged in meanwhile. */
  #session: Promise<void> = Promise.resolve();
  /** Pages served in the latest session. */
  #served = 1;

  constructor(private readonly options: LoginOptions) {
    this.#fields = options.plan.fields.map(({ name, value }) => [name, expand(value, { clock: options.clock })]);
    this.#owner = digestOf([options.plan.url, this.#fields]);
  }

  /** Saved cookies are trusted only if `loggedout` can tell when they have expired. */
  async open(): Promise<void> {
    const { plan, cookies, cookieFile } = this.options;
    if (plan.loggedOut === undefined || !cookies.restore(cookieFile, this.#owner))
      await (this.#session = this.#logIn());
  }

  readonly middleware: Middleware = async (exchange, next) => {
    for (let logins = 0; ;) {
      const session = this.#session;
      await session;
      const reply = await next(exchange).catch((error: unknown) => {
        if (error instanceof LoggedOutError) return undefined;
        throw error;
      });
      if (reply && !this.isLoggedOut(reply, exchange)) {
        this.#served++;
        return reply;
      }
      if (this.#session !== session) continue;
      // A session that served other pages merely ran out; one that served none is what counts against this page.
      if ((logins += this.#served > 0 ? 0.25 : 1) >= MAX_LOGINS_FOR_A_PAGE)
        throw new PageError(
          "logged-out",
          `the page has "${this.options.plan.loggedOut}" (<login loggedout>) even after logging in again`,
        );
      this.#session = this.#logIn();
    }
  };

  isLoggedOut(reply: Reply, exchange: Pick<Exchange, "charset">): boolean {
    const { loggedOut } = this.options.plan;
    return loggedOut !== undefined && textOf(reply, exchange).includes(loggedOut);
  }

  async #logIn(): Promise<void> {
    const { plan, cookies, cookieFile, readForm } = this.options;
    const failure = (reason: string): SluiceError =>
      new SluiceError("login", `the login at ${plan.url} failed: ${reason}`);
    const send = (exchange: Exchange): Promise<Reply> =>
      this.options.send(exchange).catch((error: unknown) => {
        throw error instanceof PageError ? failure(error.message) : error;
      });
    this.#served = 0;
    const page = await send(toExchange({ method: "GET", url: plan.url, headers: {} }, "login"));
    const form = await readForm(toPage(page), plan.form);
    if (!form && plan.success !== undefined && textOf(page, {}).includes(plan.success))
      return cookies.keepIn(cookieFile, this.#owner);
    if (!form)
      throw failure(
        isSuccess(page)
          ? `the page has no form${plan.form ? ` that matches "${plan.form}"` : ""}; see <login form>`
          : `HTTP ${page.status}; see <login url>`,
      );

    const headers = { referer: page.url.href, origin: page.url.origin };
    const { reply, texts } = await this.#submit(
      send,
      toExchange({ ...fillForm(form, this.#fields), headers }, "login"),
    );
    const hint = "check the <field> values";
    if (plan.success !== undefined && !texts.some((text) => text.includes(plan.success ?? "")))
      throw failure(
        `"${plan.success}" (<login success>) did not appear${isSuccess(reply) ? "" : ` in its HTTP ${reply.status} answer`}; ${hint}`,
      );
    if (plan.success === undefined && (!isSuccess(reply) || this.isLoggedOut(reply, {})))
      throw failure(`${isSuccess(reply) ? "the answer is still logged out" : `HTTP ${reply.status}`}; ${hint}`);
    cookies.keepIn(cookieFile, this.#owner);
  }

  /** The welcome is often on a page that redirects at once, so every page on the way counts. */
  async #submit(send: Send, exchange: Exchange): Promise<{ reply: Reply; texts: string[] }> {
    const texts: string[] = [];
    const reply = await send({ ...exchange, onHop: (hop) => texts.push(textOf(hop, {})) });
    return { reply, texts };
  }
}

/** Thrown by a download that turned out to be the logged-out page. */
export class LoggedOutError extends PageError {
  constructor() {
    super("logged-out", "the download is the logged-out page");
  }
}
