// What is particular to the chat services that alerts are most often sent to.
import type { CallAnswer } from "../contracts/caller.ts";

interface Receiver {
  /** The least time between two messages that its limits allow. */
  gapMs: number;
  /** Keeps scraped text from being read as a mention or a link. */
  escape: (text: string) => string;
}

const inFullWidth = (text: string): string => text.replaceAll("<", "＜").replaceAll(">", "＞");
const asEntities = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const RECEIVERS: [host: RegExp, Receiver][] = [
  // DingTalk and WeCom take 20 messages a minute, Feishu 100, and Slack one a second.
  [/^oapi\.dingtalk\.(com|io)$|^qyapi\.weixin\.qq\.com$/, { gapMs: 3100, escape: inFullWidth }],
  [/^open\.(feishu\.cn|larksuite\.com)$/, { gapMs: 650, escape: inFullWidth }],
  [/^hooks\.slack\.com$/, { gapMs: 1100, escape: asEntities }],
];

export function receiverAt({ hostname }: URL): Receiver {
  return RECEIVERS.find(([host]) => host.test(hostname))?.[1] ?? { gapMs: 0, escape: (text) => text };
}

const FINAL_STATUSES = [400, 413, 415, 422];
/** A message that is too long, at WeCom and at DingTalk. */
const FINAL_ERRORS = [40058, 101002, 460101];

interface Refusal {
  reason: string;
  /** The receiver is well, and will never take this very message. */
  isFinal: boolean;
}

/** Why a message was not taken, if it was not. The Chinese services answer 200 with an error's number. */
export function refusalIn({ status, text }: CallAnswer): Refusal | undefined {
  if (status < 200 || status >= 300) return { reason: `HTTP ${status}`, isFinal: FINAL_STATUSES.includes(status) };
  try {
    const { errcode, errmsg, code, msg } = JSON.parse(text) as {
      errcode?: unknown;
      errmsg?: string;
      code?: unknown;
      msg?: string;
    };
    if (typeof errcode === "number" && errcode !== 0) return numbered(errcode, errmsg);
    // Other services say 1 or 200 for success. Feishu's errors have four digits or more.
    if (typeof code === "number" && code >= 1000 && msg !== undefined) return numbered(code, msg);
  } catch {
    // Most answers are no JSON object.
  }
  return undefined;
}

function numbered(code: number, message: string | undefined): Refusal {
  return { reason: `error ${code}: ${message}`.slice(0, 200), isFinal: FINAL_ERRORS.includes(code) };
}
