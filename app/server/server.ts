import { setMaxListeners } from "node:events";
import type { AddressInfo } from "node:net";
import type { FastifyInstance } from "fastify";
import type { Logger } from "pino";
import { collectDefaultMetrics, Registry } from "prom-client";
import type { StateFolder } from "../../adapters/state/state-folder.ts";
import { tryLock } from "../../adapters/state/task-lock.ts";
import { openNode } from "../../cluster/node/open.ts";
import type { ClusterOptions } from "../../cluster/node/options.ts";
import { codeOf, ConflictError, diskError, UsageError } from "../../engine/errors.ts";
import { ProcessPool } from "../../engine/processes/pool.ts";
import { Settings } from "../../services/settings/settings.ts";
import { openTasks } from "../../services/tasks/served-tasks.ts";
import { audit } from "../../services/users/audit.ts";
import { Users } from "../../services/users/users.ts";
import type { Operations } from "../operations.ts";
import { Authenticator } from "./authenticator.ts";
import type { ServerContext, ServerPart } from "./context.ts";
import { Addresses } from "./guards.ts";
import { createHttp } from "./http.ts";
import { type LogLevel, openLog } from "./log.ts";
import { mount } from "./mount.ts";
import { ownRoutes } from "./own-routes.ts";
import { PARTS } from "./parts.ts";
import { usersPart } from "./parts/users.ts";
import type { Route } from "./route.ts";

/** No task can have this id. */
const SERVER_LOCK = "\0server";
const REQUESTS_GRACE_MS = 5000;

export type ServerOptions = ClusterOptions & {
  host: string;
  port: number;
  publicUrl?: URL[];
  trustProxy?: string;
  logLevel: LogLevel;
};

export interface Server {
  url: string;
  /** Only while there is no admin. */
  setupLink?: string;
  log: Logger;
  /** Lets runs and requests in hand finish, then closes everything. */
  stop(): Promise<void>;
}

export async function startServer(rulesFolder: string, state: StateFolder, options: ServerOptions): Promise<Server> {
  const { log, recent } = openLog(options.logLevel);
  const [draining, stopping] = [new AbortController(), new AbortController()];
  setMaxListeners(0, stopping.signal);
  // What was opened last is closed first, also when the start fails half way.
  const closers: (() => unknown)[] = [];
  async function stop(): Promise<void> {
    draining.abort();
    for (const close of closers.splice(0).reverse())
      await Promise.resolve()
        .then(close)
        .catch((error: unknown) => log.error({ err: error }, "could not stop cleanly"));
  }

  try {
    closers.push(lockFolder(state));
    const db = await state.openServices();
    closers.push(() => db.destroy());
    const store = state.openStore();
    closers.push(() => store.close());
    const [users, settings] = [await Users.open(db), await Settings.open(db)];
    const metrics = new Registry();
    collectDefaultMetrics({ register: metrics });
    const addresses = new Addresses(options.host, options.publicUrl ?? []);
    const app = await createHttp({ log, metrics, addresses, trustProxy: options.trustProxy });

    const shared = { state, store, db, log, metrics };
    const node = await openNode(options, shared);
    closers.push(() => node.close());
    const operations: Operations = new ProcessPool();
    closers.push(() => operations.close());
    const { leadership, cluster, search } = node;
    const base = { ...shared, rulesFolder, leadership, cluster };
    const tasks = await openTasks(base);
    let drained: Promise<void> | undefined;
    const drain = (): Promise<void> => (drained ??= tasks.drain());
    closers.push(drain);
    const context: ServerContext = {
      ...base,
      tasks,
      search,
      settings,
      operations,
      originOf: (request) => addresses.originOf(request),
      audit: ({ name }, action, subject, detail) => audit(db, { by: name, action, subject, detail }),
    };

    const auth = new Authenticator(users, settings, addresses);
    const parts: Record<string, ServerPart> = { users: usersPart(context, users, auth) };
    for (const [name, open] of Object.entries(PARTS)) {
      const part = (parts[name] = await open(context));
      closers.push(() => part.close?.());
    }
    const groups: Record<string, Route[]> = {};
    for (const [name, { routes }] of Object.entries(parts)) groups[name] = routes;
    groups.server = ownRoutes(context, { recentLog: recent, groups, draining: draining.signal });
    for (const route of Object.values(groups).flat()) mount(app, route, auth, stopping.signal);

    // The API still answers while the runs drain, so that their end can be watched.
    closers.push(() => closeHttp(app, stopping), drain);
    const url = await listen(app, options);
    for (const part of Object.values(parts)) await part.start?.();
    await tasks.begin(Object.values(parts).flatMap(({ chores = [] }) => chores));
    if (!(await users.needsSetup())) return { url, log, stop };
    const token = await users.credentials.issue("setup", null);
    return { url, log, stop, setupLink: `${options.publicUrl?.[0]?.origin ?? url}/#/setup?token=${token}` };
  } catch (error) {
    await stop();
    throw error;
  }
}

function lockFolder({ path }: StateFolder): () => void {
  try {
    const unlock = tryLock(path, SERVER_LOCK);
    if (unlock) return unlock;
  } catch (error) {
    throw diskError(error, `the state folder ${path}`) ?? error;
  }
  throw new ConflictError("already-served", `another server uses the state folder ${path}; stop it, or choose another`);
}

async function listen(app: FastifyInstance, { host, port }: ServerOptions): Promise<string> {
  await app.listen({ host, port }).catch((error: unknown) => {
    const advice = {
      EADDRINUSE: "the port is taken; choose another --port",
      EACCES: "the port needs privileges; choose a --port above 1023",
      EADDRNOTAVAIL: "this machine does not have that address; choose another --host",
      ENOTFOUND: "the name is not known; choose another --host",
      EAI_AGAIN: "the name is not known; choose another --host",
    }[codeOf(error)];
    throw advice === undefined ? error : new UsageError("listen", `cannot listen on ${host}:${port}: ${advice}`);
  });
  const reachable = { "0.0.0.0": "127.0.0.1", "::": "::1" }[host] ?? host;
  return `http://${reachable.includes(":") ? `[${reachable}]` : reachable}:${(app.server.address() as AddressInfo).port}`;
}

async function closeHttp(app: FastifyInstance, stopping: AbortController): Promise<void> {
  stopping.abort();
  // A connection that falls idle after the close began would otherwise be kept alive.
  const sweep = setInterval(() => app.server.closeIdleConnections(), 50);
  const deadline = setTimeout(() => app.server.closeAllConnections(), REQUESTS_GRACE_MS);
  await app.close();
  clearInterval(sweep);
  clearTimeout(deadline);
}
