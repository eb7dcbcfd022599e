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

/** Why a message was not taken, if it was not. The Chinese services answer 200 with an error's number. */
export function refusalIn({ status, text }: CallAnswer): string | undefined {
  if (status < 200 || status >= 300) return `HTTP ${status}`;
  try {
    const { errcode, errmsg, code, msg } = JSON.parse(text) as {
      errcode?: unknown;
      errmsg?: string;
      code?: unknown;
      msg?: string;
    };
    if (typeof errcode === "number" && errcode !== 0) return `error ${errcode}: ${errmsg}`.slice(0, 200);
    // Other services say 1 or 200 for success. Feishu's errors have four digits or more.
    if (typeof code === "number" && code >= 1000 && msg !== undefined) return `error ${code}: ${msg}`.slice(0, 200);
  } catch {
    // Most answers are no JSON object.
  }
  return undefined;
}
