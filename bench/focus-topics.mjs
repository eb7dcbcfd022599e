// The topics of bench/focus.mjs, and the chapters of the PostgreSQL 15 manual whose pages count as relevant. Both sets
// were written down before the scoring was first run. Only the first may be looked at while changing the scoring.
export const TOPICS = {
  tuning: [
    { topic: "full text search", chapters: ["textsearch.html"] },
    { topic: "authentication", chapters: ["client-authentication.html"] },
    { topic: "logical replication", chapters: ["logical-replication.html", "logicaldecoding.html"] },
    { topic: "triggers", chapters: ["triggers.html", "event-triggers.html"] },
    { topic: "data types", chapters: ["datatype.html"] },
  ],
  aside: [
    { topic: "indexes", chapters: ["indexes.html"] },
    { topic: "backup and restore", chapters: ["backup.html"] },
    { topic: "concurrency control, locking", chapters: ["mvcc.html"] },
    { topic: "python", chapters: ["plpython.html"] },
    { topic: "server configuration", chapters: ["runtime-config.html"] },
  ],
};
