const WORTH_RELEASING_BYTES = 16 * 1024;

const { port1: closedPort } = new MessageChannel();
closedPort.close();

/**
 * Frees a buffer now, and leaves it empty. V8 would only get to it in a full collection, and a fast crawl makes enough
 * of them to force one every few dozen pages. A buffer that is transferred to a closed port has no owner left.
 */
export function release(bytes: Uint8Array): void {
  const { buffer, byteLength } = bytes;
  if (byteLength < WORTH_RELEASING_BYTES || byteLength !== buffer.byteLength || !(buffer instanceof ArrayBuffer))
    return;
  try {
    closedPort.postMessage(null, [buffer]);
  } catch {
    // Node marks some buffers as untransferable. The collector frees those.
  }
}
