/** Rows of features, one after another in one array. */
export interface Table {
  width: number;
  values: Float32Array;
}

/** Builds a table whose rows each come in a few pieces, many of them shared between rows. */
export function tableOf(count: number, piecesAt: (row: number) => number[][]): Table {
  let [width, values] = [0, new Float32Array(0)];
  for (let row = 0, at = 0; row < count; row++) {
    const pieces = piecesAt(row);
    if (row === 0) {
      width = pieces.reduce((sum, { length }) => sum + length, 0);
      values = new Float32Array(width * count);
    }
    for (const piece of pieces) for (let i = 0; i < piece.length; i++) values[at++] = piece[i] as number;
  }
  return { width, values };
}

/** The columns of two tables with the same rows. */
export function sideBySide(left: Table, right: Table): Table {
  const width = left.width + right.width;
  const values = new Float32Array(left.values.length + right.values.length);
  for (let row = 0, at = 0; at < values.length; row++, at += width) {
    values.set(left.values.subarray(row * left.width, (row + 1) * left.width), at);
    for (let i = 0; i < right.width; i++) values[at + left.width + i] = right.values[row * right.width + i] as number;
  }
  return { width, values };
}

export const ratio = (part: number, whole: number): number => (whole > 0 ? part / whole : 0);

/** Computes a function once for each object. */
export function cached<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) known.set(key, (value = compute(key)));
    return value;
  };
}
