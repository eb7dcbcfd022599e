// The entry point of the child processes.
import { serveParent } from "../engine/processes/serve.ts";
import { OPERATIONS } from "./operations.ts";

serveParent(OPERATIONS);
