const [LESS, GREATER, EQUALS, QUOTE, SPACE] = [60, 62, 61, 34, 32];
const UNSEEN = /^<(?:!--|(script|style|noscript|title|template)\b)/i;

/**
 * True if a page plainly has more than so many bytes of text outside its markup. It reads the bytes where they lie:
 * a string of every whole page would keep the collector busy. False means only that it cannot tell.
 */
export function hasVisibleBytes(bytes: Buffer, least: number): boolean {
  for (let at = 0, seen = 0; at < bytes.length; at++) {
    const byte = bytes[at] ?? 0;
    if (byte === LESS) {
      at = endOfMarkup(bytes, at);
      if (at < 0) return false;
    } else if (byte > SPACE && ++seen > least) return true;
  }
  return false;
}

function endOfMarkup(bytes: Buffer, start: number): number {
  // The first two letters rule out nearly every tag without making a string.
  const [first = 0, second = 0] = [(bytes[start + 1] ?? 0) | 32, (bytes[start + 2] ?? 0) | 32];
  const mayBeUnseen =
    first === 33 ||
    first === 110 ||
    (first === 115 && second !== 112) ||
    (first === 116 && (second === 101 || second === 105));
  const unseen = mayBeUnseen ? UNSEEN.exec(bytes.toString("latin1", start, start + 10)) : null;
  if (unseen) {
    const closing = unseen[1] ? `</${unseen[1]}` : "-->";
    const found = bytes.indexOf(closing, start, "latin1");
    return found < 0 ? -1 : bytes.indexOf(GREATER, found);
  }
  // A call of Buffer's indexOf costs more than stepping through a value.
  for (let at = start + 1, { length } = bytes; at < length; at++) {
    const byte = bytes[at];
    if (byte === GREATER) return at;
    if (byte === EQUALS && bytes[at + 1] === QUOTE) for (at += 2; at < length && bytes[at] !== QUOTE;) at++;
  }
  return -1;
}
