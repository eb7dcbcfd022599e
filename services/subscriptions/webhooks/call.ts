import { isNamedInRule, isPlainlyPrivate } from "../../../adapters/http/address-guard.ts";
import { call, CALL_TIMEOUT_MS } from "../../../adapters/http/call.ts";
import { codeOf, messageOf, UsageError } from "../../../engine/errors.ts";
import { hostAndPort } from "../../../rdf/host-and-port.ts";
import { signedHeaders } from "./signature.ts";

export interface Message {
  url: string;
  secret: string;
  id: string;
  body: string;
}

export interface CallResult {
  /** None if the receiver did not answer. */
  status?: number;
  description: string;
  retryAfter?: string;
}

function privateHost(url: URL): string {
  return `${hostAndPort(url)} is a loopback or private address; an admin can add it to the setting webhookHosts`;
}

/** Refuses at once what can be told without a name server. Each call is guarded all the same. */
export function checkWebhookUrl(address: string, allowedHosts: string[]): void {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new UsageError("bad-url", "a webhook's address must begin with https:// or http://");
  if (isPlainlyPrivate(url) && !isNamedInRule(url, allowedHosts))
    throw new UsageError("private-address", privateHost(url));
}

/** One attempt, through the crawler's own address guard and proxy settings. No redirect is followed, and no answer shown. */
export async function callWebhook(
  { url: address, secret, id, body }: Message,
  allowedHosts: string[],
): Promise<CallResult> {
  const url = new URL(address);
  const headers = { "content-type": "application/json", ...signedHeaders(secret, id, body, Date.now()) };
  try {
    const { status, retryAfter } = await call({ url: address, headers, body }, allowedHosts);
    return { status, description: `HTTP ${status}`, retryAfter };
  } catch (error) {
    // The transport's own advice is about rule files.
    const description = {
      "private-address": privateHost(url),
      timeout: `no answer within ${CALL_TIMEOUT_MS / 1000} s`,
      maxsize: "the answer is over 2 MB",
    }[codeOf(error)];
    return { description: description ?? messageOf(error) };
  }
}
