import type { FastifyRequest } from "fastify";
import type { ServiceContext } from "../../services/context.ts";
import type { Chore } from "../../services/tasks/chores.ts";
import type { Caller } from "../../services/users/roles.ts";
import type { Operations } from "../operations.ts";
import type { Route } from "./route.ts";

/** What the parts of a server share. */
export interface ServerContext extends ServiceContext {
  /** Child processes, for work that is slow or runs a rule. */
  operations: Operations;
  /** The server's address as a client should write it, such as `https://sluice.example.com`. */
  originOf(request: FastifyRequest): string;
  /** Records who did what. */
  audit(caller: Pick<Caller, "name">, action: string, subject: string, detail?: string): Promise<void>;
}

export interface ServerPart {
  routes: Route[];
  chores?: Chore[];
  /** Called once the server listens. */
  start?(): Promise<void> | void;
  close?(): Promise<void> | void;
}

export type PartFactory = (context: ServerContext) => Promise<ServerPart> | ServerPart;
