import type { Diagnostic } from "../../rdf/diagnostic.ts";
import type { Plan } from "../../rdf/plan.ts";

/** The source of a rule's own plug-ins and fragments, so that they can be loaded as they were when their files have changed. */
export interface PluginCode {
  /** The file of each plug-in, by its path as the rule writes it. */
  entries: Record<string, string>;
  /** By file: its bytes in base64, and the file behind each relative import. */
  modules: Record<string, { bytes: string; imports: Record<string, string> }>;
  /** Those of the modules that are fragments, in the order in which they were included. */
  fragments?: string[];
}

export interface RuleSource {
  /** The absolute path. */
  file: string;
  bytes: Uint8Array;
  /** Used instead of what is on disk. */
  code?: PluginCode;
}

/** What came of compiling a rule file. It has no plans if it has a mistake. */
export interface Compilation {
  plans: Plan[];
  diagnostics: Diagnostic[];
  code: PluginCode;
  /** The other files whose change, or arrival, could change the outcome, each with its stamp. */
  dependencies: Record<string, string>;
}

export type Compile = (source: RuleSource) => Promise<Compilation>;

/** A task in its last good version, with all that another process needs to run it. */
export interface ServedTask {
  plan: Plan;
  source: { file: string; params: Record<string, string> };
  /** The rule file's name within the folder. */
  file: string;
  /** A hash of the rule's text, its fragments and its plug-ins' code, wherever they lie. */
  version: string;
  code: PluginCode;
}

/** A rule file at one time, compiled. */
export interface Edition extends Required<RuleSource> {
  tasks: ServedTask[];
  diagnostics: Diagnostic[];
}

/** How the files of a folder reach the other nodes of a cluster. */
export interface RuleSharing {
  /** Takes in the others' changes, and passes on this folder's. */
  sync(): Promise<void>;
  /** Saves or removes a rule by `action` while no other node changes any, and passes that on at once. */
  change(what: { source?: Required<RuleSource>; removed?: string }, action: () => Promise<void>): Promise<void>;
}

/** A mistake that has no better place than the start of the file. */
export function mistakeIn(file: string, code: string, message: string, hint: string): Diagnostic {
  return { severity: "error", code, message, hint, file, line: 1, column: 1, length: 1, sourceLine: "" };
}
