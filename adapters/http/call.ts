import type { Caller } from "../../engine/contracts/caller.ts";
import { version } from "../../engine/package.ts";
import { basicAuthorization } from "./proxy.ts";
import { Transport } from "./transport.ts";

export const CALL_TIMEOUT_MS = 15_000;
const LARGEST_ANSWER_BYTES = 2 * 1024 * 1024;

/** It goes through the crawler's address guard and the machine's proxy settings, but has none of a task's cookies. */
export const call: Caller = async (
  { url: address, headers: own, body },
  allowedHosts,
  signal = new AbortController().signal,
) => {
  const url = new URL(address);
  const headers = {
    "user-agent": `Sluicebox/${version}`,
    ...((url.username || url.password) && { authorization: basicAuthorization(`${url.username}:${url.password}`) }),
    ...own,
  };
  url.username = url.password = url.hash = "";
  const transport = new Transport({ allowedHosts, timeoutMs: CALL_TIMEOUT_MS, maxBytes: LARGEST_ANSWER_BYTES }, signal);
  try {
    const reply = await transport.send({ method: "POST", url, headers, body: Buffer.from(body), purpose: "resource" });
    return {
      status: reply.status,
      text: Buffer.from(reply.bytes).toString(),
      retryAfter: reply.headers["retry-after"],
    };
  } finally {
    transport.close();
  }
};
