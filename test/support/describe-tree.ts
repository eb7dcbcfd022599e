/** Everything about a parsed tree that a key can see, as text, so that two trees can be compared. */
export function describeTree({ root }) {
  const lines = [`mode ${root["x-mode"]}`];
  for (const stack = root.children.map((node) => [node, 0]).reverse(); stack.length > 0;) {
    const [node, depth] = stack.pop();
    const { type, name, namespace, attribs, data, outerStart, innerStart, innerEnd, outerEnd } = node;
    lines.push(
      JSON.stringify([depth, type, name, namespace, attribs, data, outerStart, innerStart, innerEnd, outerEnd]),
    );
    for (const child of node.children?.toReversed() ?? []) stack.push([child, depth + 1]);
  }
  return lines.join("\n");
}
