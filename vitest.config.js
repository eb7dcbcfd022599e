import { defineConfig } from "vitest/config";

/** These start commands, database servers, browsers or many whole runs, and take most of the time. */
const SYSTEM = [
  "{console,exports,promises,server}/**/*",
  "adapters/{archive,browser,database}/*",
  "adapters/http/{api,downloads,login,politeness,proxy,proxy-pool,tls,transport}",
  "adapters/state/{pg-boss-seam,postgres-store,sessions,shared-run}",
  "app/{conventions,explain,language,review,run}",
  "authoring/{explain/trial,init/command,init/lists,init/site}",
  "cluster/{lease,one-system,serve,shared-search,sockets}",
  "docs/{examples,generated,programs}",
  "engine/{faults,alerts/alerts,drift/runs,read/*,schedule/page-reader,secrets/runs,workers/worker-pool}",
  "engine/records/{coverage,identity,shared-texts}",
  "examples/{debian-handbook,many-sites,plugins,postgres-commands,tables}",
  "filters/*/{commands,example}",
  "filters/{article/further-pages,content/training,document/document,index/index,page/large-table,page/script-links}",
  "filters/{events/learning,events/venues,topic/focus,websearch/websearch}",
  "search/{commands,handbook}",
  "services/{formats,records,discovery/commands,discovery/libraries,rules/classes,run/scrub,tasks/run-process}",
  "services/subscriptions/webhooks",
  "services/review/{flow,postgres,unpublishing}",
].map((pattern) => `test/${pattern}.test.ts`);

/** This builds dist/ anew, so it cannot run beside the others, and it installs from the registry. */
const PACKAGE = ["test/package/installed.test.ts"];

// The commands that tests run speak English, whatever the developer's locale.
const env = { LC_ALL: "", LC_MESSAGES: "C" };

// Many tests start servers and processes. The limits only catch a hang.
const project = (name, files) => ({ test: { name, env, testTimeout: 180_000, hookTimeout: 180_000, ...files } });

export default defineConfig({
  test: {
    // The projects do not inherit this, since a project's own value would override --maxWorkers.
    maxWorkers: "100%",
    projects: [
      project("quick", { include: ["test/**/*.test.ts"], exclude: [...SYSTEM, ...PACKAGE] }),
      project("system", { include: SYSTEM }),
      project("package", { include: PACKAGE }),
    ],
  },
});
