import { expect, vi } from "vitest";

// These tests start dozens of processes, each at a low priority. The limits only catch a hang.
vi.setConfig({ testTimeout: 360_000 });
export const PATIENT = { timeout: 120_000, interval: 100 };

/** A task that reads the links of a list, and the heading of each linked page. */
export const rule = (id, url, settings = "", more = "") => `<task id="${id}" ${settings}>
  <http retries="0"/>
  <filter id="list" in="${url}"><rows css="a"/><key id="url" css="@href"/></filter>
  <filter id="item" in="list.url"><key id="title" css="h1"/></filter>${more}
</task>`;

/** Polls until a task's status has these values, and gives it. */
export async function taskWith(server, id, expected) {
  let status;
  const read = async () => (status = (await server.as("admin")("GET", `/api/tasks/${encodeURIComponent(id)}`)).body);
  await expect.poll(read, PATIENT).toMatchObject(expected);
  return status;
}

export const start = (server, id, body = {}) => server.api("POST", `/api/tasks/${encodeURIComponent(id)}/start`, body);

export async function runToEnd(server, id, body = {}) {
  await start(server, id, body);
  return taskWith(server, id, { state: "idle" });
}

export const runsOf = async (server, id) => (await server.api("GET", `/api/runs?task=${id}&limit=500`)).items;

export async function titlesOf(server, id) {
  const { items } = await server.api("GET", `/api/tasks/${id}/records?limit=500`);
  return items.map(({ values }) => values.title).sort();
}

/** A page that answers only once it is opened. */
export function gate(page) {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, route: () => opened.then(() => page) };
}

export function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
