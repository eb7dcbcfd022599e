// Imports run one way. Each folder may import itself and those listed for it.
const MAY_IMPORT = {
  rdf: [],
  dates: [],
  messages: [],
  storage: [],
  search: ["dates", "storage"],
  engine: ["rdf", "dates"],
  filters: ["engine", "rdf", "search", "dates"],
  adapters: ["engine", "rdf", "search", "dates", "storage"],
  cluster: ["adapters", "engine", "rdf", "search", "dates", "storage"],
  authoring: ["services", "filters", "adapters", "engine", "rdf", "search", "dates", "storage"],
  services: ["filters", "adapters", "cluster", "engine", "rdf", "search", "dates", "storage"],
  app: [
    "messages",
    "services",
    "authoring",
    "filters",
    "adapters",
    "cluster",
    "engine",
    "rdf",
    "search",
    "dates",
    "storage",
  ],
};

module.exports = {
  forbidden: [
    ...Object.entries(MAY_IMPORT).map(([folder, allowed]) => ({
      name: `${folder}-imports`,
      severity: "error",
      from: { path: `^${folder}/` },
      to: { dependencyTypes: ["local"], pathNot: `^(${[folder, ...allowed].join("|")})/` },
    })),
    {
      name: "console-imports",
      comment: "The console talks to the HTTP API only. It may name the types of its answers.",
      severity: "error",
      from: { path: "^console/" },
      to: { dependencyTypes: ["local"], dependencyTypesNot: ["type-only"], pathNot: "^(console|messages)/" },
    },
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
    { name: "no-unresolved", severity: "error", from: {}, to: { couldNotResolve: true } },
    {
      name: "declared-packages-only",
      severity: "error",
      from: {},
      to: { dependencyTypes: ["npm-no-pkg", "npm-unknown"] },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    preserveSymlinks: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "require", "node", "default"] },
  },
};
