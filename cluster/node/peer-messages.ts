import { SluiceError } from "../../engine/errors.ts";

/**
 * Of the `election`, `share` and `file` requests and their answers. It is apart from the frames' version, so that the nodes can
 * change what they say to each other without breaking the programs that only search.
 */
const PEER_VERSION = 1;

export function peerMessage(type: "election" | "share" | "file", content: object): object {
  return { type, version: PEER_VERSION, ...content };
}

export function checkPeerVersion({ version }: Record<string, unknown>): void {
  if (version === PEER_VERSION) return;
  const theirs = typeof version === "number" ? `version ${version}` : "no version";
  throw new SluiceError(
    "protocol-version",
    `the message has ${theirs}, and the node that got it version ${PEER_VERSION}; run one Sluicebox version on all nodes`,
  );
}
